import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { settingsFrom } from "@signalbox/service/settings";
import { startSimulator } from "@signalbox/simulator";
import { afterAll, expect, test } from "vitest";
import { checkBackend } from "./check.ts";

const tlsDir = await mkdtemp(join(tmpdir(), "signalbox-tls-"));
const simulator = await startSimulator({ tlsDir });
afterAll(() => simulator.stop().then(() => rm(tlsDir, { recursive: true })));

test.each([
  ["NSM", "nsm", undefined, []],
  ["a name that its certificate lacks", "nsm", "nsm.example", ["backendWrongName"]],
  ["RMS in its place", "rms", undefined, ["backendBadAnswer"]],
])("a site that expects NSM, and finds %s", async (_case, server, domain, codes) => {
  const nsm = { url: `https://${simulator.addresses[server]}`, tls: { cert_dir: tlsDir, domain } };
  const { settings } = settingsFrom({ component_manager: { nv_switch_backend: "nsm", nsm } }, "site.toml");
  expect((await checkBackend(settings)).findings.map(({ code }) => code)).toEqual(codes);
});
