import { mkdtempDisposable, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gaugeReaders } from "@signalbox/telemetry";
import { expect, onTestFinished, test, vi } from "vitest";
import { followAccess } from "./follow-access.ts";
import { API_RULES } from "./settings/access.ts";

const SITE = '[signalbox.access]\nclients.ada = "admin"\ndenied.eve = "left"\n';
const OFTEN = { interval: 10 };

async function follow() {
  const folder = await mkdtempDisposable(join(tmpdir(), "signalbox-access-"));
  onTestFinished(folder.remove);
  const [site, over] = ["site.toml", "access.toml"].map((name) => join(folder.path, name));
  await writeFile(site, SITE);
  const log = { info: vi.fn(), warn: vi.fn() };
  const apply = vi.fn();
  const following = followAccess(API_RULES, [site, over], log, apply, 10);
  onTestFinished(() => following[Symbol.dispose]());
  return { site, over, log, rules: () => apply.mock.lastCall[0] };
}

async function isRefused(source) {
  const gauges = (await Promise.all(gaugeReaders().map((read) => read().catch(() => [])))).flat();
  const samples = gauges.filter(({ name }) => name === "signalbox_access_file_refused").flatMap((one) => one.samples);
  return samples.find(([, labels]) => labels.source === source)[0];
}

test("an edit is taken up and logged, and a later file lies over an earlier one", async () => {
  const { site, over, log, rules } = await follow();
  expect(rules()).toEqual({ clients: { ada: "admin" }, proxies: {}, denied: { eve: "left" }, revoked: {} });
  await writeFile(site, '[signalbox.access.clients]\nada = "operator"\nbob = "viewer"');
  await expect.poll(rules, OFTEN).toMatchObject({ clients: { ada: "operator", bob: "viewer" } });
  expect(log.info.mock.lastCall[0]).toEqual({
    audit: true,
    file: site,
    changes: { "clients.ada": "operator", "clients.bob": "viewer", "denied.eve": null },
  });
  await writeFile(over, 'signalbox.access.clients.ada = "viewer"');
  await expect.poll(() => rules().clients, OFTEN).toEqual({ ada: "viewer", bob: "viewer" });
});

test.for([
  ["[signalbox.access", "line 1"],
  ['signalbox.access.clients.ada = "root"', "signalbox.access.clients.ada"],
  ['signalbox.access.revoked.abc = "lost"', "signalbox.access.revoked.abc: is not a key's id"],
  ['signalbox.access.denied = ["eve"]', "signalbox.access.denied: must be a table"],
  [SITE.replace("denied", "deneid"), "signalbox.access.deneid"],
  [SITE.replace("access", "acess"), "signalbox.acess"],
  ["", "is empty"],
  [undefined, "ENOENT"],
])("%j keeps the file's last good rules, says so, and holds up no other file", async ([content, cause]) => {
  const { site, over, log, rules } = await follow();
  await (content === undefined ? rm(site) : writeFile(site, content));
  await expect.poll(() => log.warn.mock.lastCall?.[1], OFTEN).toContain(cause);
  expect(log.warn.mock.lastCall[1]).toContain(site);
  expect(await isRefused(site)).toBe(1);

  await writeFile(over, 'signalbox.access.denied.bob = ""');
  await expect.poll(rules, OFTEN).toMatchObject({ clients: { ada: "admin" }, denied: { eve: "left", bob: "" } });
  await writeFile(site, SITE);
  await expect.poll(() => isRefused(site), OFTEN).toBe(0);
});
