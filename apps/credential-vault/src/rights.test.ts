import {
  bmcLoginPath,
  firmwareTokenPath,
  GATEWAY_KEY_PATH,
  importedLoginPath,
  nvosLoginPath,
  PRIVILEGES,
  perSwitchPasswordPath,
  rackTokenPath,
  sitePasswordPath,
} from "@signalbox/model";
import { expect, test } from "vitest";
import { refusalOf } from "./rights.ts";

const [MAC, OTHER] = ["02:00:00:00:0A:01", "02:00:00:00:0A:02"];
const OF_RELEASE = "signalbox/expected/6f1c1d0e-5b55-4a0c-9d53-0c1f6a1f2b3c";
const [GATEWAY, MANAGER] = ["bmc-gateway", "component-manager"];

const whoMay = (ask) => Object.keys(PRIVILEGES).filter((service) => !refusalOf(service, ask));

test.for([
  ["read", bmcLoginPath(MAC), [GATEWAY, MANAGER]],
  ["read", nvosLoginPath(MAC), [MANAGER, "config-controller"]],
  ["read", importedLoginPath("nvos", MAC, "one"), [MANAGER]],
  ["read", OF_RELEASE, [GATEWAY, MANAGER]],
  ["read", sitePasswordPath("nvos", 0), [MANAGER]],
  ["read", perSwitchPasswordPath("nvos", MAC, 12), [MANAGER]],
  ["read", firmwareTokenPath("../a b*"), [MANAGER]],
  ["read", GATEWAY_KEY_PATH, [GATEWAY]],
  ["read", "machines/bmc/02:00:00:00:0A:01/forge-admin-account", []],
  ["write", nvosLoginPath(MAC), [MANAGER]],
  ["write", sitePasswordPath("bmc", 0), [MANAGER]],
  ["write", perSwitchPasswordPath("bmc", MAC, 1), []],
  ["delete", rackTokenPath("rack/1.é"), [MANAGER, "rack-controller"]],
  ["delete", firmwareTokenPath("site"), [MANAGER]],
  ["delete", bmcLoginPath(MAC), [MANAGER, "switch-controller"]],
  ["delete", sitePasswordPath("bmc", 0), []],
  ["list", "signalbox/expected/", [MANAGER]],
  ["list", "signalbox/expected/../", []],
  ["list", "", []],
  ["oversee", "", [MANAGER]],
])("to %s %s is the right of %j", ([action, path, services]) => {
  expect(whoMay({ action, path })).toEqual(services);
});

test.for([sitePasswordPath("bmc", 1), sitePasswordPath("nvos", 0), sitePasswordPath("nvos", 10)])(
  "W02 %s can be created, and never overwritten, deleted or copied to",
  (path) => {
    const actions = ["create", "write", "delete", "seed"];
    expect(actions.map((action) => whoMay({ action, path, sourcePath: OF_RELEASE }))).toEqual([[MANAGER], [], [], []]);
  },
);

test.for([
  [importedLoginPath("bmc", MAC, "one"), bmcLoginPath(MAC), ["site-explorer"]],
  [importedLoginPath("nvos", MAC, "one"), nvosLoginPath(MAC), ["switch-controller"]],
  [OF_RELEASE, nvosLoginPath(MAC), ["switch-controller"]],
  ["", nvosLoginPath(MAC), ["switch-controller"]],
  [importedLoginPath("bmc", OTHER, "one"), bmcLoginPath(MAC), []],
  [importedLoginPath("bmc", MAC, "one"), nvosLoginPath(MAC), []],
  [nvosLoginPath(OTHER), nvosLoginPath(MAC), []],
  [sitePasswordPath("bmc", 0), bmcLoginPath(MAC), []],
  [OF_RELEASE, rackTokenPath("rack-1"), []],
])("to copy %j to %s is the right of %j", ([sourcePath, path, services]) => {
  expect(whoMay({ action: "seed", path, sourcePath })).toEqual(services);
});

test.for([
  bmcLoginPath(MAC.toLowerCase()),
  bmcLoginPath(encodeURIComponent(MAC)),
  bmcLoginPath(`${MAC}/../site`),
  bmcLoginPath(""),
  bmcLoginPath("Site"),
  `/${bmcLoginPath(MAC)}`,
  `${bmcLoginPath(MAC)}/`,
  `${bmcLoginPath(MAC)}\n`,
  nvosLoginPath("site"),
  "switch_nvos/site/admin/v01",
  "racks/../maintenance/access-token",
  "signalbox/expected/..",
  "signalbox/expected/%2e%2e%2fsite%2fbmc",
  "signalbox/firmware-tokens/a/b",
])("no service has any right to %j", (path) => {
  for (const action of ["read", "write", "create", "delete", "list", "seed"])
    expect(whoMay({ action, path, sourcePath: "" })).toEqual([]);
});

test.for(["stranger", "constructor", ""])("the caller %j has no rights", (caller) => {
  expect(refusalOf(caller, { action: "read", path: bmcLoginPath(MAC) })).toMatch(/has no right to read/);
});
