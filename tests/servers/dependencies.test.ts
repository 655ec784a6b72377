import { readFileSync } from "node:fs";
import { OUTAGES } from "@signalbox/model";
import { expect, onTestFinished, test } from "vitest";
import { startSite } from "../site.fixture.ts";

test("a vault or a relay that is not running is named, with its cure", async () => {
  const site = await startSite();
  onTestFinished(site.stop);
  const unwell = async () =>
    (await site.api.dependencies.checkDependencies({})).dependencies.filter(({ state }) => state !== "ok");
  expect(await unwell()).toEqual([]);

  await site.stopService("credential-vault");
  await site.stopService("switch-controller");
  await site.servers.db.execute(`
    insert into site.outbox (subject, message_id, payload, created_at)
    values ('signalbox.wake.switch.a', 'a', '', now() - interval '2 minutes')`);
  expect(await unwell()).toMatchObject([
    { name: "vault", state: "failing", code: "vaultUnavailable", cure: "check-vault" },
    { name: "relay", state: "failing", code: "relayStalled", cure: "check-relay" },
  ]);
});

test("docs/servers.md lists every code with its cure, and no other", () => {
  const page = readFileSync(new URL("../../docs/servers.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\| `(\w+)` \| `([\w-]+)` \|/gm)].map(([, code, cure]) => [code, cure]);
  expect(rows).toEqual(Object.entries(OUTAGES).map(([code, { cure }]) => [code, cure]));
});
