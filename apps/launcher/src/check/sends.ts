// What an import would send to a tray, worked out from the model's steps of bring-up and its plan of a rack's cycle. Pure.
import {
  ACTIONS,
  ACTIVITIES,
  type ActionKind,
  type Activity,
  type BackendName,
  BRING_UP,
  type BringUpStep,
  cannot,
  type MtlsService,
  nvosSteps,
  planCycle,
  runningActivities,
  servicesForSwitch,
  whyNoRackWork,
} from "@signalbox/model";
import { creationStop, type Settings } from "@signalbox/service/settings";
import type { Look } from "./look.ts";

export type Call = ActionKind | "first-bmc-password";

export interface Send {
  call: Call;
  /** False where it depends on a login that could not be tried. */
  isCertain: boolean;
}

export interface SendFacts {
  backend: BackendName | undefined;
  mtlsServices: MtlsService[];
  /** It is adopted, or is one of the site's switches already. */
  skipsBringUp: boolean;
  isInRack: boolean;
  retainsPassword: boolean;
  bmcNeedsPassword: Look["needsPassword"];
  nvosNeedsPassword: Look["needsPassword"];
  /** Absent when the import starts no first ingestion of its rack. */
  ingestion?: { hasManifest: boolean };
}

/** A new step or activity does not compile without its row here. */
const OF_STEP: Record<BringUpStep, ActionKind[]> = {
  Initializing: [],
  DisableMtls: ["disable-mtls"],
  ConfigureCertificate: ["certificate"],
  RotateOsPassword: [],
  FetchInfo: [],
  Validating: [],
  BomValidating: [],
};
const OF_ACTIVITY: Record<Activity, ActionKind[]> = {
  FirmwareUpgrade: ["firmware"],
  NvosUpdate: nvosSteps("").map(({ kind }) => kind),
  ConfigureNmxCluster: ["rack-certificate", "fabric"],
};

const surely = (call: Call): Send => ({ call, isCertain: true });
const ifNeeded = (call: Call, need: Look["needsPassword"]): Send[] =>
  need === "no" ? [] : [{ call, isCertain: need === "yes" }];

function ofBringUp({ backend, mtlsServices, isInRack, retainsPassword, ...needs }: SendFacts): Send[] {
  const isManaged = isInRack && servicesForSwitch(mtlsServices, false).length > 0;
  const steps = isManaged ? (Object.keys(BRING_UP) as BringUpStep[]) : [];
  const actions = steps.flatMap((step) => OF_STEP[step]).filter((kind) => !cannot(backend, kind));
  const setsNvosPassword = actions.includes("disable-mtls") && !cannot(backend, "first-password");
  return [
    ...(retainsPassword ? [] : ifNeeded("first-bmc-password", needs.bmcNeedsPassword)),
    ...(setsNvosPassword ? ifNeeded("first-password", needs.nvosNeedsPassword) : []),
    ...actions.map(surely),
  ];
}

function ofIngestion({ backend, ingestion }: SendFacts): Send[] {
  if (!ingestion) return [];
  const manifest = { digest: "", label: "" };
  const updates = ingestion.hasManifest && { firmware: { manifest, components: [], force: false }, nvos: { manifest } };
  const plan = planCycle({ selected: [...ACTIVITIES], impossible: whyNoRackWork(backend), ...updates });
  return runningActivities(plan).flatMap((activity) => OF_ACTIVITY[activity].map(surely));
}

export function sendsOf(facts: SendFacts): Send[] {
  return [...(facts.skipsBringUp ? [] : ofBringUp(facts)), ...ofIngestion(facts)];
}

/** The setting under which an import is stored, but sends nothing until it is changed. */
export function heldBy(settings: Settings, isSwitch: boolean): string | undefined {
  if (settings.listen_only) return "listen_only";
  const stop = isSwitch ? undefined : creationStop(settings);
  return stop && `site_explorer.${stop}`;
}

export function describeSend({ call, isCertain }: Send): string {
  const verb = call === "first-bmc-password" ? "replace the factory's BMC password" : ACTIONS[call].verb;
  return isCertain ? verb : `${verb}, if it has that`;
}
