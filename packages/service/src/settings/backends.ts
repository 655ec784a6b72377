// The settings that belong to one backend: where it is reached, and what must hold when it is the chosen one.
import { join } from "node:path";
import type { BackendName } from "@signalbox/model";
import type { Settings } from "./schema.ts";

export type Problem = [key: string, cause: string];

/** Paths to a CA and a client's identity. */
export interface TlsFiles {
  ca?: string;
  cert?: string;
  key?: string;
}

export function rmsTlsFiles({ rms }: Settings): TlsFiles {
  return { ca: rms.root_ca_path, cert: rms.client_cert, key: rms.client_key };
}

export function nsmTlsFiles(settings: Settings): TlsFiles {
  const tls = settings.component_manager?.nsm?.tls;
  const inFolder = (name: string): string | undefined => tls?.cert_dir && join(tls.cert_dir, name);
  return {
    ca: tls?.ca_cert_path ?? inFolder("ca.crt"),
    cert: tls?.client_cert_path ?? inFolder("tls.crt"),
    key: tls?.client_key_path ?? inFolder("tls.key"),
  };
}

function* rmsProblems(settings: Settings): Generator<Problem> {
  const { api_url, enforce_tls, client_cert, client_key } = settings.rms;
  if (!api_url) yield ["rms.api_url", "is required when nv_switch_backend is rms"];
  if (enforce_tls && api_url?.toLowerCase().startsWith("http:")) {
    yield ["rms.api_url", "is plaintext, but enforce_tls is on; use https://, or set enforce_tls = false"];
  }
  if (!client_cert !== !client_key) yield ["rms.client_cert", "and client_key come together or not at all"];
  for (const [id, profile] of Object.entries(settings.rack_profiles)) {
    const needed = "is required when nv_switch_backend is rms";
    if (!profile.product_family) yield [`rack_profiles.${id}.product_family`, needed];
    if (!profile.rack_capabilities.switch.vendor) yield [`rack_profiles.${id}.rack_capabilities.switch.vendor`, needed];
  }
}

interface BackendSettings {
  url?: string;
  tls: TlsFiles;
  problems: Problem[];
  /** The files that the component manager will read, each with the key that names it. */
  files: [key: string, path: string | undefined][];
}

/** A backend without settings needs no entry. */
const SETTINGS: Partial<Record<BackendName, (settings: Settings) => BackendSettings>> = {
  rms(settings) {
    const { rms } = settings;
    const keys = ["root_ca_path", "client_cert", "client_key"] as const;
    return {
      url: rms.api_url,
      tls: rmsTlsFiles(settings),
      problems: [...rmsProblems(settings)],
      files: rms.api_url?.toLowerCase().startsWith("https:") ? keys.map((key) => [`rms.${key}`, rms[key]]) : [],
    };
  },
  nsm(settings) {
    const nsm = settings.component_manager?.nsm;
    const tls = nsmTlsFiles(settings);
    return {
      url: nsm?.url,
      tls,
      problems: nsm ? [] : [["component_manager.nsm.url", "is required when nv_switch_backend is nsm"]],
      files: Object.values(tls).map((path) => ["component_manager.nsm.tls", path]),
    };
  },
};

/** Those of the chosen backend. */
export function backendSettings(settings: Settings): BackendSettings {
  const name = settings.component_manager?.nv_switch_backend;
  return (name && SETTINGS[name]?.(settings)) ?? { tls: {}, problems: [], files: [] };
}
