import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { simulatedSite } from "@signalbox/testing/site";
import { expect, test } from "vitest";
import { BRING_UP_ONLY, untilAllIn } from "./site.fixture.ts";

test("X34 X36 over mutual TLS, an operator who has swapped two NVOS addresses is stopped, and told the ways out", async () => {
  await using site = await simulatedSite({ racks: 1, overrides: BRING_UP_ONLY });
  const { simulator, cli } = site;
  const [a, b] = site.inventory.switches;
  const [nameA, nameB] = ["rack-01-switch-1", "rack-01-switch-2"];
  await simulator.changeSwitch({ bmcMac: b.bmcMac, nvosPassword: a.nvosPassword });
  site.inventory.expectedSwitches.expected_switches[1].nvos_password = a.nvosPassword;
  const running = await site.up();
  await site.importRacks();
  await untilAllIn(running, ["Ready"], 9);

  // Each tray's certificate now names the other address, which must not keep NVOS from being asked which tray it is.
  await simulator.changeSwitch({ bmcMac: a.bmcMac, nvosIp: b.nvosIp });
  await simulator.changeSwitch({ bmcMac: b.bmcMac, nvosIp: a.nvosIp });
  const refused = await cli("switch", "decommission", nameA, "--yes");
  expect(refused).toMatchObject({ status: 1, stdout: expect.stringContaining(`which is ${nameB}'s`) });
  expect((await cli("explain")).stdout).toMatch(new RegExp(`${nameA}[^]*in doubt`));
  expect((await cli("switch", "show", nameB)).stdout).toMatch(/Identity: +in doubt/);

  const password = join(site.dir, "password");
  await writeFile(password, `${a.bmcPassword}\n`);
  const powerOff = (...more: string[]) =>
    cli(
      "switch",
      "power-off",
      nameA,
      "--yes",
      "--bmc-username",
      a.bmcUsername,
      "--bmc-password-file",
      password,
      ...more,
    );
  expect((await powerOff()).stderr).toContain("needs --direct");
  expect((await powerOff("--direct")).stdout).toContain("--override-identity");
  expect(await powerOff("--direct", "--override-identity", "--wait")).toMatchObject({ status: 0 });

  expect((await cli("switch", "override-identity", nameB, "--yes")).stderr).toContain("give --reason");
  const overridden = await cli(
    "switch",
    "override-identity",
    nameB,
    "--reason",
    "its BMC is right",
    "--for",
    "10m",
    "--yes",
  );
  expect(overridden.stdout).toContain("despite: ");
  expect((await cli("switch", "override-identity", nameB, "--lift")).stdout).toContain("checked again");
  expect((await simulator.listSwitches()).slice(0, 2)).toMatchObject([
    { powerOn: false, nvosResets: 0, callsForOthers: [] },
    { powerOn: true, nvosResets: 0, callsForOthers: [] },
  ]);
});
