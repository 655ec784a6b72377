// The built console as a process of its own, in front of a site, with a login for each role.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listAuditEntries } from "@signalbox/client";
import { saveLogin } from "@signalbox/console/logins";
import { freePort } from "@signalbox/servers";
import { launchCli } from "@signalbox/testing/site";
import { stringify } from "smol-toml";
import { afterAll, vi } from "vitest";
import type { TestSite } from "../site.fixture.ts";

export const PASSWORD = "a password of some length";
const PEOPLE = { vera: "viewer", otto: "operator", ada: "admin" } as const;

/** It lasts until the end of the file. A second one for the same site is a replica of the first. */
export async function serveConsole(site: TestSite, { port = 0, oidc = undefined as object | undefined } = {}) {
  const loginsFile = join(site.servers.dir, "logins.json");
  for (const [name, role] of Object.entries(PEOPLE)) await saveLogin(loginsFile, name, role, PASSWORD);
  const listen = `127.0.0.1:${port || (await freePort())}`;
  const url = `http://${listen}`;
  const config = join(site.servers.dir, `console-${new URL(url).port}.toml`);
  function configure(changes = {}) {
    const console = { listen, logins_file: loginsFile, oidc, api: { address: site.address }, ...changes };
    const settings = { listen_mode: "plaintext_http2", metrics_endpoint: "127.0.0.1:0", signalbox: { console } };
    return writeFile(config, stringify(settings));
  }
  await configure();

  let running: ReturnType<typeof launchCli>;
  async function start(environment = {}) {
    running = launchCli(["serve", "console", "--config", config], environment);
    await vi.waitFor(() => fetch(url), { timeout: 60_000, interval: 100 });
  }
  await start();
  afterAll(() => running.stop());

  return {
    url,
    loginsFile,
    configure,
    start,
    stop: () => running.stop(),
    restart: (environment = {}) => running.stop().then(() => start(environment)),
    signal: (name: NodeJS.Signals) => process.kill(running.pid, name),
    log: () => running.output.stdout + running.output.stderr,
    /** The audit record of calls that mention `text`, newest first. */
    audited: (text: string) => Array.fromAsync(listAuditEntries(site.api, { contains: text })),
  };
}
