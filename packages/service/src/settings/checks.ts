// Rules that span several keys, and the files that settings name.
import { accessSync, constants } from "node:fs";
import { backendSettings, type Problem, rmsWarnings } from "./backends.ts";
import type { Settings } from "./schema.ts";

export function* inconsistencies(settings: Settings): Generator<Problem> {
  yield* backendSettings(settings).problems;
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

/** Loading the settings does not check this, because only the console's container has these files. */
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

/** Loading the settings does not check this, because only the component manager's container has these files. */
export function* componentManagerProblems(settings: Settings): Generator<Problem> {
  const { tls } = settings;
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
  yield* unreadable(backendSettings(settings).files);
}

/** What lets the component manager start, but will probably fail its calls. */
export function componentManagerWarnings(settings: Settings, originOf: (key: string) => string): string[] {
  return [...rmsWarnings(settings)].map(([key, cause]) => `${originOf(key)}: ${key}: ${cause}`);
}
