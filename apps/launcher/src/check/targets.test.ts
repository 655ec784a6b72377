import { afterAll, expect, test } from "vitest";
import { startServers } from "../../../../packages/testing/src/index.ts";
import { hasFirstBmcPassword, readLogins, readStored } from "./targets.ts";

const servers = await startServers();
afterAll(() => servers.stop());
const { db } = servers;

const NO_SWITCHES = { switches: [] };
const ROOT = "machines/bmc/site/root";

test.each([
  [undefined, ROOT, true],
  [undefined, `${ROOT}/v1`, false],
  [[2, false], `${ROOT}/v2`, true],
  [[2, false], `${ROOT}/v1`, false],
  [[2, false], ROOT, false],
  [[2, false], "signalbox/site/bmc", true],
  [[2, true], "nothing", true],
])(
  "X47 with the stored target %j and a vault that has %s, a new BMC gets a password: %s",
  async (target, held, has) => {
    await db.$client.query("delete from site.rotation_targets");
    if (target)
      await db.$client.query(
        "insert into site.rotation_targets (family, target_version, per_switch, started_at) values ('bmc', $1, $2, now())",
        target,
      );
    const read = async (paths) => new Map(paths.includes(held) ? [[held, { username: "", password: "secret" }]] : []);
    const stored = await readStored(db, NO_SWITCHES);
    expect(hasFirstBmcPassword(stored, await readLogins({ read }, NO_SWITCHES, stored))).toBe(has);
  },
);
