import type { ActionKind } from "@signalbox/model";
import type { Backend } from "./backend.ts";

type Name = Backend["name"];

const TITLES: Record<Name, string> = { rms: "RMS", nsm: "NSM", mock: "the mock backend" };

const ABILITIES: Record<ActionKind, { verb: string; backends: Name[] }> = {
  power: { verb: "control power", backends: ["rms", "nsm", "mock"] },
  certificate: { verb: "install certificates", backends: ["rms", "mock"] },
  bundle: { verb: "install firmware by the name of a bundle", backends: ["nsm", "mock"] },
  "disable-mtls": { verb: "disable mTLS", backends: ["rms"] },
  firmware: { verb: "install firmware from a manifest", backends: ["rms"] },
  image: { verb: "install an NVOS image from a manifest", backends: ["rms"] },
  password: { verb: "set NVOS passwords", backends: ["rms"] },
  "factory-reset": { verb: "reset NVOS to factory defaults", backends: ["rms"] },
  "rack-certificate": { verb: "install certificates on a whole rack", backends: ["rms"] },
  fabric: { verb: "configure the NVLink fabric", backends: ["rms"] },
};

export const inability = (name: Name, kind: ActionKind): string => `${TITLES[name]} cannot ${ABILITIES[kind].verb}`;

export const cannot = (name: Name, kind: ActionKind): string | undefined =>
  ABILITIES[kind].backends.includes(name) ? undefined : inability(name, kind);
