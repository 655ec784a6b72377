import { spawnSync } from "node:child_process";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RACK_ATTENTION, SWITCH_ATTENTION } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { alerts, FOLDER, hasPromtool, panelQueries, read } from "./monitoring.fixture.ts";

const names = alerts.map(({ alert }) => alert);

function expectAccepted(...args: string[]) {
  const { status, stdout, stderr } = spawnSync("promtool", args, { encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
}

describe.skipIf(!hasPromtool)("promtool", () => {
  test("passes the tests of the alerts", () => expectAccepted("test", "rules", join(FOLDER, "alerts.test.yaml")));

  test("accepts every query of the dashboard", async () => {
    await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-rules-"));
    const file = join(folder.path, "panels.yaml");
    const rules = panelQueries.map((expr, index) => ({ record: `panel_${index}`, expr }));
    await writeFile(file, stringify({ groups: [{ name: "panels", rules }] }));
    expectAccepted("check", "rules", file);
  });
});

test("every alert has a test in which it fires", () => {
  const checks = parse(read("alerts.test.yaml")).tests.flatMap(({ alert_rule_test }) => alert_rule_test);
  const fired = checks.filter(({ exp_alerts }) => exp_alerts.length > 0).map(({ alertname }) => alertname);
  expect(new Set(fired)).toEqual(new Set(names));
});

test("the runbook has an entry for every alert, which links to it", () => {
  expect(read("../../docs/runbook.md").match(/(?<=^## )Signalbox.*/gm)).toEqual(names);
  for (const { alert, annotations } of alerts)
    expect(annotations.runbook_url).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
});

test.for([
  ["switch", SWITCH_ATTENTION, []],
  ["rack", RACK_ATTENTION, ["switch_unusable"]],
])("X37: each cause of a %s has one alert, unless its switch's alert speaks for it", ([kind, causes, unalerted]) => {
  const matchers = alerts
    .filter(({ expr }) => expr.includes(`signalbox_${kind}_attention_since_seconds`))
    .map(({ expr }) => /reason(=|=~|!~)"(.*?)"/.exec(expr));
  for (const cause of causes) {
    const firing = matchers.filter(([, operator, values]) => values.split("|").includes(cause) !== (operator === "!~"));
    expect(firing, cause).toHaveLength(unalerted.includes(cause) ? 0 : 1);
  }
});
