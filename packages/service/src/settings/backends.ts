// The settings that belong to one backend: where it is reached, and what must hold when it is the chosen one.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BackendName } from "@signalbox/model";
import type { Settings } from "./schema.ts";

export type Problem = [key: string, cause: string];

/** Paths to a CA and a client's identity. */
export interface TlsFiles {
  ca?: string;
  cert?: string;
  key?: string;
}

/** Where NICo's pods have their identity, and so where its RMS client looks for what the site file leaves out. */
const RMS_DEFAULT_DIR = "/var/run/secrets/spiffe.io";

const isHttps = (url = ""): boolean => url.toLowerCase().startsWith("https:");

/** A default is used only if it exists. With a client certificate from elsewhere, Node's roots stay the default CAs. */
export function rmsTlsFiles({ rms }: Settings, dir = RMS_DEFAULT_DIR): TlsFiles {
  const [ca, cert, key] = ["ca.crt", "tls.crt", "tls.key"]
    .map((name) => join(dir, name))
    .map((path) => (existsSync(path) ? path : undefined));
  const isFromElsewhere = rms.client_cert && dirname(rms.client_cert) !== dir;
  return {
    ca: rms.root_ca_path ?? (isFromElsewhere ? undefined : ca),
    cert: rms.client_cert ?? (key && cert),
    key: rms.client_key ?? (cert && key),
  };
}

/** These are no refusals, because a proxy in front of RMS may need neither file. */
export function* rmsWarnings(settings: Settings, dir = RMS_DEFAULT_DIR): Generator<Problem> {
  if (settings.component_manager?.nv_switch_backend !== "rms" || !isHttps(settings.rms.api_url)) return;
  const { ca, cert } = rmsTlsFiles(settings, dir);
  if (!cert) {
    const lacks = `${dir} lacks tls.crt or tls.key`;
    yield ["rms.client_cert", `is not set, and ${lacks}; RMS refuses a client without a certificate`];
  }
  if (!ca) {
    const why = existsSync(join(dir, "ca.crt")) ? "" : `, and ${dir} lacks ca.crt`;
    yield ["rms.root_ca_path", `is not set${why}; RMS is trusted only if a public CA signed its certificate`];
  }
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
    const tls = rmsTlsFiles(settings);
    const files = { "rms.root_ca_path": tls.ca, "rms.client_cert": tls.cert, "rms.client_key": tls.key };
    return {
      url: rms.api_url,
      tls,
      problems: [...rmsProblems(settings)],
      files: isHttps(rms.api_url) ? Object.entries(files) : [],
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
