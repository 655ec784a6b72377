// Rules that span several keys, and the files that settings name.
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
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

export function* inconsistencies(settings: Settings): Generator<Problem> {
  const manager = settings.component_manager;
  if (manager?.nv_switch_backend === "rms") yield* rmsProblems(settings);
  if (manager?.nv_switch_backend === "nsm" && !manager.nsm) {
    yield ["component_manager.nsm.url", "is required when nv_switch_backend is nsm"];
  }
  const { bmc, nvue } = settings.signalbox;
  if (!nvue.client_cert !== !nvue.client_key)
    yield ["signalbox.nvue.client_cert", "and client_key come together or not at all"];
  if (bmc.tls === "ca" && !bmc.ca_file) yield ["signalbox.bmc.ca_file", 'is required when tls is "ca"'];
}

function* unreadable(files: [key: string, path: string | undefined][]): Generator<Problem> {
  for (const [key, path] of files) {
    try {
      if (path) accessSync(path, constants.R_OK);
    } catch (error) {
      yield [key, `cannot read ${path} (${(error as NodeJS.ErrnoException).code})`];
    }
  }
}

/** Not part of loading, since other services' containers do not have these files. */
export function* consoleProblems({ signalbox }: Settings): Generator<Problem> {
  const { api, tls } = signalbox.console;
  if (!api.cert_file !== !api.key_file)
    yield ["signalbox.console.api.cert_file", "and key_file come together or not at all"];
  yield* unreadable([
    ["signalbox.console.api.ca_file", api.ca_file],
    ["signalbox.console.api.cert_file", api.cert_file],
    ["signalbox.console.api.key_file", api.key_file],
    ["signalbox.console.tls.cert_file", tls?.cert_file],
    ["signalbox.console.tls.key_file", tls?.key_file],
  ]);
}

/** Not part of loading, since only the component manager has these files when each service has its own container. */
export function* componentManagerProblems(settings: Settings): Generator<Problem> {
  const { tls, rms, component_manager: manager } = settings;
  if (settings.listen_mode === "tls") {
    if (
      !tls.identity_pemfile_path ||
      !tls.identity_keyfile_path ||
      !(tls.root_cafile_path || tls.admin_root_cafile_path)
    ) {
      const needs = "identity_pemfile_path, identity_keyfile_path and a CA file in [tls]";
      yield ["listen_mode", `is tls (the default), which needs ${needs}; for plaintext set it to "plaintext_http2"`];
    }
    yield* unreadable(Object.entries(tls).map(([key, path]) => [`tls.${key}`, path]));
  }
  if (manager?.nv_switch_backend === "rms" && rms.api_url?.toLowerCase().startsWith("https:")) {
    const keys = ["root_ca_path", "client_cert", "client_key"] as const;
    yield* unreadable(keys.map((key) => [`rms.${key}`, rms[key]]));
  }
  if (manager?.nv_switch_backend === "nsm") {
    yield* unreadable(Object.values(nsmTlsFiles(settings)).map((path) => ["component_manager.nsm.tls", path]));
  }
}
