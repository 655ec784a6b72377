import { rename } from "node:fs/promises";
import { join } from "node:path";
import { simulatedSite } from "@signalbox/testing/site";
import { expect, test } from "vitest";
import { untilAllIn } from "./site.fixture.ts";

test("a rotation that is half done is restored as it stood, and ends with the passwords that the trays have", async () => {
  await using site = await simulatedSite({ racks: 1, overrides: { bmc_rotation_enabled: true } });
  const { expectedSwitches, switches } = site.inventory;
  expectedSwitches.expected_switches.length = 2;
  async function cli(line: string, status = 0) {
    const result = await site.cli(...line.split(" "), "--json", "--yes");
    expect(result, result.stderr).toMatchObject({ status });
    return JSON.parse(result.stdout);
  }

  const first = await site.up();
  await site.importRacks();
  await untilAllIn(first, ["Ready"], 2);
  await cli("switch pause rack-01-switch-2 --reason cabling");
  for (const family of ["nvos", "bmc"]) await cli(`credential rotate ${family} --per-switch --wait`, 1);
  const before = await cli("credential status --all");
  expect(before.families).toMatchObject(Array(2).fill({ converged: 1, pending: 1 }));

  await first.stop();
  const backup = join(site.dir, "backup");
  expect(await site.cli("backup", backup)).toMatchObject({ status: 0 });
  await rename(site.data, join(site.dir, "lost"));
  await cli(`restore ${backup} --config ${site.config}`);
  await site.up();
  expect(await cli("credential status --all")).toEqual(before);

  await cli("switch unpause rack-01-switch-2");
  await cli("credential status --wait");
  for (const [index, spec] of switches.slice(0, 2).entries()) {
    const tray = await site.simulator.getSwitch(spec.bmcMac);
    for (const family of ["nvos", "bmc"]) {
      const { password } = await cli(`credential show ${family} rack-01-switch-${index + 1}`);
      expect(password).toBe(tray[`${family}Password`]);
      expect(password).not.toBe(spec[`${family}Password`]);
    }
  }
}, 300_000);
