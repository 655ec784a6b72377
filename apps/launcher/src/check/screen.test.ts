import { readFileSync } from "node:fs";
import { CHECKS } from "@signalbox/model";
import { settingsFrom } from "@signalbox/service/settings";
import { expect, test } from "vitest";
import { reportOf } from "./report.ts";
import { screenOf } from "./screen.ts";
import { heldBy } from "./sends.ts";

const CALLS = ["first-bmc-password", "first-password", "disable-mtls", "certificate", "fabric"];
const SENDS = CALLS.map((call, index) => ({ call, isCertain: index > 0 }));

function siteOf(size) {
  const trays = Array.from({ length: size }, (_, at) => ({
    name: `s${at}`,
    rackId: `r${Math.floor(at / 9)}`,
    sends: SENDS,
  }));
  const each = (code, message) => trays.map(({ name }) => ({ code, subject: name, message: message(name) }));
  const checked = {
    nvos: {
      summary: "few",
      findings: [...each("inService", () => "it is busy"), ...each("notTried", () => "not asked")],
    },
    bmcs: { summary: "none", findings: each("bmcUnreachable", (name) => `no way to ${name}`) },
    settings: { summary: "site.toml", findings: [] },
  };
  return reportOf(checked, trays);
}

test("10,008 trays with like faults fit on one screen, worst first, with the trays in service last", () => {
  expect(screenOf(siteOf(10_008)).join("\n")).toMatchInlineSnapshot(`
    "PART       RESULT   LOOKED AT
    Site file  ok       site.toml
    BMCs       mistake  none
    NVOS       warning  few

    Mistake: BMCs, bmcUnreachable (10008)
      s0: no way to s0
      s1: no way to s1
      s2: no way to s2
      and 10005 more, which --json lists
      Do: check the address, the cable and the power
    Not checked: NVOS, notTried (10008)
      s0, s1, s2 and 10005 more: not asked
      Do: deal with what failed first, and check again

    An import would send
      To 10008 trays (s0, s1, s2 and 10005 more):
        replace the factory's BMC password, if it has that; replace the factory's NVOS password; disable mTLS;
        install certificates; configure the NVLink fabric

    !!! IN SERVICE: an import would interrupt the work on 10008 trays, in r0, r1, r2, r3, r4, r5, r6, r7 and 1104 more
    !!! s0: it is busy
    !!! Do: import with --adopt, which changes nothing, or drain these racks first

    10008 mistakes, 10008 warnings, 10008 not checked. Nothing was changed."
  `);
});

test.each([
  [{}, false, "disable mTLS"],
  [{ listen_only: true }, true, "nothing until listen_only is changed, and then: disable mTLS"],
  [{ site_explorer: { enabled: false } }, false, "nothing until site_explorer.enabled is changed"],
  [{ site_explorer: { switches_created_per_run: 0 } }, false, "nothing until site_explorer.switches_created_per_run"],
  [{ site_explorer: { create_switches: false } }, true, "disable mTLS"],
])("with %j, a tray that is a switch (%s) is sent: %s", (file, isSwitch, words) => {
  const tray = { name: "s", sends: [SENDS[2]], heldBy: heldBy(settingsFrom(file, "site.toml").settings, isSwitch) };
  expect(screenOf(reportOf({}, [tray])).join("\n")).toContain(`(s):\n    ${words}`);
});

test("only a mistake fails a check, and what could not be read is not called ok", () => {
  const withOne = (code) => reportOf({ vault: { summary: "", findings: [{ code, message: "" }] } });
  const reports = ["vaultPolicy", "certificateExpiring", "vaultPolicyUnknown"].map(withOne);
  expect(reports.map(({ ok, parts }) => [ok, parts[0].status])).toEqual([
    [false, "mistake"],
    [true, "warning"],
    [true, "unchecked"],
  ]);
});

test("a fault that every service meets is told once", () => {
  const findings = Array(7).fill({ code: "natsUnreachable", message: "refused" });
  expect(reportOf({ nats: { summary: "", findings } }).findings).toHaveLength(1);
});

test("docs/check.md lists every code under its severity", () => {
  const page = readFileSync(new URL("../../../../docs/check.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\| `(mistake|warning|unchecked)` \| (.*) \|$/gm)];
  const listed = rows.flatMap(([, severity, codes]) =>
    [...codes.matchAll(/`(\w+)`/g)].map(([, code]) => [code, severity]),
  );
  expect(listed.sort()).toEqual(
    Object.entries(CHECKS)
      .map(([code, { severity }]) => [code, severity])
      .sort(),
  );
});
