// The CLI against one site with two racks. Each test has switches of its own, and leaves them Ready.
import { join } from "node:path";
import { main as componentManager } from "@signalbox/component-manager";
import { freePort } from "@signalbox/servers";
import { BUNDLES, FaultKind, firmwareManifest, startSimulator } from "@signalbox/simulator";
import { startServers } from "@signalbox/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { operateSite } from "../site/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { operatorOf, quoted, terminalTest } from "./operator.fixture.ts";

// With routing on, forge.Forge lists no firmware versions.
const site = await operateSite({
  racks: true,
  settings: { component_manager: { nv_switch_use_state_controller: false } },
});
const racks = [await site.newRack(), await site.newRack()];
await site.importRacks(...racks);
await eventually(() => site.api.switches.getSiteStatus({}), { usable: 18, rackStates: { ready: 2 } });

const { run, sh, ok, json, refused, follow, typed, save } = operatorOf(site);
const { sim: simulator } = site;

function specOf(rack, tray) {
  const { spec, name } = racks[rack - 1].switches[tray - 1];
  return { ...spec, name };
}
const stored = (name) => site.show({ id: name });
const column = (table, index) =>
  table
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(/ +/)[index]);

describe("looking", () => {
  test("status and list show the site, as tables and as JSON", async () => {
    expect(await ok("status")).toMatch(/Found: +18 switches, 18 usable\nStates: +18 ready/);
    const names = Array.from({ length: 9 }, (_, index) => `rack-02-switch-${index + 1}`);
    expect(column(await ok("switch list --rack rack-02 -l environment=simulation --state READY"), 0)).toEqual(names);
    expect(await json("switch list -l '!environment'")).toEqual([]);
    expect(await ok("explain")).toBe("No switch or rack needs attention.\n");
  });

  test("a switch is named by id, id prefix, name, serial or MAC", async () => {
    const { id } = await stored("rack-01-switch-1");
    const [shortId] = column(await ok("switch list rack-01-switch-2"), 1);
    const found = await json(`switch list ${id} ${shortId} rack-01-switch-3 SIMSW0000004 0200.0001.0005`);
    expect(found.map(({ name }) => name.at(-1))).toEqual(["1", "2", "3", "4", "5"]);
    expect(found[0]).toMatchObject({
      bmc_mac: "02:00:00:01:00:01",
      usable: true,
      marked_for_deletion: false,
      pause: null,
    });
    expect(await refused("switch show sw100")).toMatch(/^error: .*fits several switches/);
    expect(await refused("switch show nowhere")).toMatch(/^error: no switch .*"nowhere"\n$/);
  });

  test("history and events tell the same story", async () => {
    const history = await json("switch history rack-01-switch-1");
    const events = (await ok("events rack-01-switch-1 --json")).trimEnd().split("\n").map(JSON.parse);
    expect(events.filter(({ state }) => state).map(({ version }) => version)).toEqual(
      history.map(({ version }) => version),
    );
    expect(
      (await ok("events --from newest --rack rack-02")).match(/rack-0\d(?=-switch-\d +Running +Ready\n)/g),
    ).toEqual(Array(9).fill("rack-02"));
  });

  test("events are chosen by phase", async () => {
    const lines = await ok("events --rack rack-02 --phase pending,Provisioned");
    expect(new Set(column(`\n${lines}`, 2))).toEqual(new Set(["Pending", "Provisioned"]));
    expect(await refused("events --phase Ready")).toContain("is not one of Pending, ");
  });

  test("inventory shows what the BMC reported", async () => {
    await expect
      .poll(() => ok("switch inventory rack-01-switch-1"))
      .toMatch(/Serial: +SIMSW0000001\n.*MGX_FW_BMC_0 +88\.0002\.1950/s);
  });

  test("a closed pipe ends a command quietly", async () => {
    expect(await sh("signalbox events --follow | true")).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(await sh("signalbox switch list --json | true")).toEqual({ status: 0, stdout: "", stderr: "" });
  });

  test("bash completes commands and the site's switches", async () => {
    const complete = (line) => `COMP_WORDS=(${line}); COMP_CWORD=2; _signalbox signalbox; echo "\${COMPREPLY[*]}"`;
    const lines = [complete("signalbox switch res"), complete("signalbox explain rack-02-switch-9")];
    const { stdout } = await sh(`eval "$(signalbox completion bash)"; ${lines.join("; ")}`);
    expect(stdout).toBe("reset resume resolve\nrack-02-switch-9\n");
  });
});

test("a resource file is compared, applied, held and deleted, and a bad one names its lines", async () => {
  const good = 'kind: NvosSettings\nswitch: rack-01-switch-1\nspec:\n  hostname: "{name}"\n';
  await save("good.yaml", good);
  await save("bad.yaml", `${good}---\nkind: Nope\nswitch: x\n---\n${good}  dns_servers:\n    - 192.0.2.256\n`);
  expect(await refused("apply -f bad.yaml")).toMatch(/bad.yaml: line 6: kind: .*line 14: spec.dns_servers\[0\]: /s);
  expect(await ok("diff -f good.yaml")).toMatch(/would be created.*\+ spec.hostname: "rack-01-switch-1"/s);
  expect(await ok("apply -f good.yaml")).toBe("NvosSettings/default created: rack-01-switch-1\n");
  await expect.poll(() => ok("get")).toMatch(/NvosSettings +default +1\/1 +True +Applied/);
  expect(await ok("apply -f -", { input: await ok("get --yaml") })).toContain("unchanged");

  await ok("pause nvossettings --reason audit");
  await expect.poll(() => ok("get --not-ready")).toMatch(/Unknown +Paused .*: audit/);
  expect(await ok("unpause nvossettings")).toContain("unpaused");
  expect(await refused("delete -f good.yaml")).toContain("--yes");
  expect(await ok("delete -f good.yaml --yes")).toContain("deleted");
  expect(await json("get")).toEqual([]);
});

describe("maintenance", () => {
  test("nothing disruptive happens without a selection and a yes", async () => {
    const { name, bmcMac } = specOf(1, 1);
    expect(await refused("switch power-off --yes")).toContain("name the switches");
    expect(await refused("switch power-off --yes --rack ''")).toContain("It is empty");
    expect(await refused("switch power-off --yes --rack rack-99")).toBe("error: no switch matches\n");
    expect(await refused(`switch power-off ${name}`)).toContain(`power off ${name}; there is no terminal`);
    expect(column(await ok("switch power-off --rack rack-01 --dry-run"), 2)).toEqual(Array(9).fill("dry-run"));
    expect(await json(`operation list ${name}`)).toEqual([]);
    expect((await simulator.getSwitch(bmcMac)).powerOn).toBe(true);
  });

  test("power goes off and on", async () => {
    const { name, bmcMac } = specOf(1, 2);
    const off = await run(`switch power-off ${name} --graceful --yes --wait --requester ada`);
    expect(off).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(`[1/1] ${name}: graceful-shutdown succeeded`),
    });
    expect((await simulator.getSwitch(bmcMac)).powerOn).toBe(false);
    await ok(`switch power-on ${name} --wait`);
    expect((await simulator.getSwitch(bmcMac)).powerOn).toBe(true);
    expect(await json(`operation list ${name}`)).toMatchObject([{ kind: "power-on" }, { requester: "ada" }]);
  });

  terminalTest("X13: on a terminal, a reset is asked about, and is a forced restart", async () => {
    const { name, bmcMac } = specOf(1, 3);
    const question = `force a restart of ${name}. Go on? [y/N]`;
    expect((await typed(`switch reset ${name} --wait`, [question, "\r"])).status).toBe(1);
    expect((await typed(`switch reset ${name} --wait`, [question, "\x04"])).status).toBe(1);
    expect((await typed(`switch reset ${name} --wait`, [question, "y\r"])).status).toBe(0);
    expect(await simulator.getSwitch(bmcMac)).toMatchObject({ restarts: 1, lastResetType: "ForceRestart" });
  });

  test("a direct power cycle reaches the switch once", async () => {
    const { name, bmcMac } = specOf(1, 4);
    const [{ operation }] = await json(`switch power-cycle ${name} --yes --wait`);
    expect(await ok(`operation show ${operation.id}`)).toMatch(/Kind: +power-cycle\/direct\n.*State: +succeeded/s);
    expect((await simulator.getSwitch(bmcMac)).restarts).toBe(1);
  });

  test("X05: a failed job fails the wait, and the command that explain gives recovers the switch", async () => {
    const { name, bmcMac } = specOf(1, 5);
    await simulator.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac, times: 1, message: "disk \x1b[2Jfull\u202E" });
    const failure = await refused(`switch renew-certificate ${name} --yes --wait`);
    const explained = await ok("explain");
    for (const output of [failure, explained]) {
      expect(output).toContain("full\\u202e");
      expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202E]/u);
    }
    expect(await json("switch resume --all --dry-run")).toMatchObject([{ switch_name: name, operation: null }]);
    expect((await stored(name)).state).toBe("Error");
    await ok(`${/Run: +signalbox (.*)/.exec(explained)[1]} --wait`);
    expect((await stored(name)).state).toBe("Ready");
    expect(await json("switch resume --rack rack-01")).toEqual([]);
    expect(await refused("switch resume --rack rack-99")).toContain("no switch matches");
  });

  test("X09: a wait that times out has status 2, the same request joins, and another is refused", async () => {
    const { name, bmcMac } = specOf(1, 6);
    await simulator.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac });
    const first = await run(`switch renew-certificate ${name} --yes --timeout 0.2s --json`);
    expect(first.status).toBe(2);
    const { id } = JSON.parse(first.stdout)[0].operation;
    expect(await ok(`switch renew-certificate ${name} --yes`)).toMatch(new RegExp(`${id} +joined`));
    expect(await refused(`switch reset ${name} --yes`)).toMatch(new RegExp(`refused .*${id}`));
    expect(await refused(`operation abandon ${id} --reason stuck`)).toMatch(/flash may still be running.*add --yes/);
    await simulator.clearFaults({ bmcMac });
    expect(column(await ok(`operation wait ${id}`), 3)).toEqual(["succeeded"]);
    expect(await refused(`operation cancel ${id}`)).toContain(`error: ${id}: `);
  });

  test("P07: a pause says who and why, and a pending request can be cancelled", async () => {
    const { name, bmcMac } = specOf(1, 7);
    const watched = follow(`switch watch ${name}`);
    await expect.poll(watched).toContain(`${name}  Ready\n`);
    await ok(`switch pause ${name} --requester ada --reason ${quoted("cable\u202Eswap")}`);
    expect(await ok(`switch show ${name}`)).toMatch(/Paused: +by ada at .*: cable\\u202eswap\n/);
    await expect.poll(watched).toContain(`${name}  Ready (paused)\n`);
    const [{ operation }] = await json(`switch reset ${name} --yes`);
    expect(await ok(`operation cancel ${operation.id}`)).toContain("restart cancelled");
    await refused(`operation wait ${operation.id}`);
    expect(await refused(`switch delete ${name} --yes`)).toContain("unpause it first, or add --force");
    expect(await ok("switch unpause --all")).toBe(`${name} is no longer paused\n`);
    expect((await simulator.getSwitch(bmcMac)).restarts).toBe(0);
  });

  test("a firmware update is followed to its end", async () => {
    const { name, bmcMac } = specOf(1, 8);
    const versions = BUNDLES.get("2.0.0");
    await save("manifest.json", firmwareManifest("2", versions));
    const [{ operation }] = await json(`switch firmware update ${name} --manifest manifest.json --component BMC -y -w`);
    expect(operation).toMatchObject({ kind: "firmware", state: "OPERATION_STATE_SUCCEEDED" });
    expect((await simulator.getSwitch(bmcMac)).versions).toMatchObject({ bmc: versions.bmc, cpld: "0.00" });
    expect(column(await ok(`switch firmware status ${name} rack-01-switch-9`), 1)).toEqual(["completed", "unknown"]);
    expect((await json(`switch firmware versions ${name}`))[0].versions).not.toEqual([]);
  });
});

describe("secrets and connections", () => {
  test("a password on the command line is refused, and not repeated", async () => {
    for (const words of ["--password=my-secret", "my-secret"]) {
      expect(await refused(`credential set site-bmc ${words}`)).not.toContain("my-secret");
    }
    expect(await refused("credential set site-bmc", { input: "" })).toContain("is empty");
  });

  terminalTest("a typed secret is not echoed", async () => {
    const { status, screen } = await typed(
      "credential set token nv",
      ["Enter", "my-secret\r"],
      ["again", "my-secret\r"],
    );
    expect([status, screen.includes("my-secret")]).toEqual([0, false]);
    expect(await ok("credential delete token nv --yes")).toBe('The token "nv" is removed.\n');
  });

  test("a site that is not there is one clear line", async () => {
    const closed = `127.0.0.1:${await freePort()}`;
    expect(await refused("status --data nowhere")).toMatch(/^error: there is no nowhere\/site\.json: .*--api\n$/);
    expect(await refused(`status --api ${closed}`)).toMatch(
      /^error: cannot reach the API .*is the site running\?\)\n$/,
    );
    await ok("status --data data", { env: { SIGNALBOX_API: closed } });
  });

  test("variables name a remote API with mutual TLS", async () => {
    // The simulator's certificates serve: the BMCs' own, for "testhost", and a client's with its CA.
    const tlsDir = join(site.servers.dir, "tls");
    await (await startSimulator({ tlsDir })).stop();
    const path = (name) => join(tlsDir, name);
    const tls = {
      identity_pemfile_path: path("bmc.crt"),
      identity_keyfile_path: path("bmc.key"),
      admin_root_cafile_path: path("ca.crt"),
    };
    const servers = await startServers();
    onTestFinished(servers.stop);
    const listen = `127.0.0.1:${await freePort()}`;
    await servers.start("component-manager", componentManager, { sitename: "remote", listen, listen_mode: "tls", tls });

    const env = { SIGNALBOX_API: listen, SIGNALBOX_CA_CERT: "tls/bmc.crt", SIGNALBOX_SERVER_NAME: "testhost" };
    expect(await ok("status --client-cert tls/tls.crt --client-key tls/tls.key", { env })).toMatch(/^Site: +remote\n/);
    expect(await run("status", { env })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("client certificate"),
    });
    expect(await refused(`status --api ${listen} --client-cert tls/tls.crt --client-key tls/bmc.key`)).toBe(
      "error: cannot use the key tls/bmc.key with tls/tls.crt: key values mismatch\n",
    );
    expect(await refused(`status --api ${listen}`)).toContain("TLS");
  });
});
