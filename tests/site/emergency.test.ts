import { status } from "@grpc/grpc-js";
import { ListRolloutsRequest, MaintenanceAction, OperationState } from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { ComponentPowerControlRequest } from "@signalbox/proto/forge";
import { freePort } from "@signalbox/servers";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { byMac } from "./components.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const site = await operateSite();
const { api, sim, device, rows } = site;
const has = (text: string) => expect.stringContaining(text);
const loginOf = ({ spec }: TestSwitch) => ({ username: spec.bmcUsername, password: spec.bmcPassword });
const powerOff = (one: TestSwitch, rest = {}) => site.ask(one, MaintenanceAction.POWER_OFF, { direct: true, ...rest });

async function asNico(one: TestSwitch, rest = {}) {
  const request = {
    target: byMac(one.mac),
    action: SystemPowerControl.FORCE_OFF,
    bypassStateController: true,
    ...rest,
  };
  return (await api.forge.componentPowerControl(ComponentPowerControlRequest.create(request))).results[0];
}

/** Holds locks in a transaction until the end of the test, as a frozen replica would. */
async function holdLocks(statement: string) {
  const client = await site.servers.db.$client.connect();
  onTestFinished(() => client.release(true));
  await client.query(`begin; ${statement}`);
}

describe("X36 the emergency power-off", () => {
  test("needs no vault when its caller gives the BMC's login, and otherwise says so", async () => {
    const { switches } = await site.readyRack(2);
    await site.stopService("credential-vault");
    onTestFinished(() => site.startService("credential-vault"));

    expect(await powerOff(switches[0])).toMatchObject({ refusal: has("give the login with the request") });
    const { operation } = await powerOff(switches[0], { bmcLogin: loginOf(switches[0]) });
    expect(operation).toMatchObject({ state: OperationState.SUCCEEDED, kind: "power-off", direct: true });
    expect(await asNico(switches[1], { credentialOverrides: { bmc: loginOf(switches[1]) } })).toMatchObject({
      error: "",
    });
    expect(await Promise.all(switches.map(device))).toMatchObject([{ powerOn: false }, { powerOn: false }]);
    expect(JSON.stringify(await rows("select request from audit.entries"))).not.toContain(switches[0].spec.bmcPassword);
  });

  test("stops at a doubt, unless an admin says otherwise with the request", async () => {
    const one = await site.readySwitch();
    await sim.changeSwitch({ bmcMac: one.mac, serial: "SOMEBODY-ELSE" });
    await api.switches.trustBmc({ switch: one.id });
    await site.until(one, { attention: "doubt" });
    expect(await powerOff(one)).toMatchObject({ code: "inDoubt", refusal: has("--override-identity") });
    expect(await asNico(one)).toMatchObject({ error: has("in doubt") });
    await expect(
      site.ask(one, MaintenanceAction.RESTART, { direct: true, overrideIdentity: true }),
    ).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, "^override_identity: is only for"));
    expect((await device(one)).powerOn).toBe(true);

    await powerOff(one, { overrideIdentity: true });
    expect((await device(one)).powerOn).toBe(false);
    expect(
      await rows("select result from audit.entries where request->>'override_identity' = 'true' and result = 'OK'"),
    ).toHaveLength(1);
  });

  test("reaches a tray that has not been discovered, by its rack and by its name", async () => {
    const [one, other] = [await site.undiscoveredSwitch(), await site.undiscoveredSwitch()];
    const results = [
      await powerOff(one, { filter: { rackId: one.spec.rackId } }),
      await powerOff({ ...other, id: other.name }),
    ];
    expect(results).toMatchObject(
      [one, other].map(({ mac, name }) => ({ switchId: mac, switchName: name, refusal: "" })),
    );
    expect(await Promise.all([one, other].map(device))).toMatchObject([{ powerOn: false }, { powerOn: false }]);
  });

  test("waits for no lock, and its records follow when they can", async () => {
    const one = await site.readySwitch();
    await holdLocks("lock site.claims, site.operations, ledger.calls, audit.entries, vault.accesses in exclusive mode");
    const answer = powerOff(one);
    await eventually(() => device(one), { powerOn: false });
    expect(await answer).toMatchObject({ refusal: "", unrecorded: true });
  });

  test("is served while other calls have every connection of the pool", async () => {
    const one = await site.readySwitch();
    await holdLocks("lock site.rollouts");
    const stuck = Array.from({ length: 12 }, () => api.rollouts.listRollouts(ListRolloutsRequest.create()));
    void Promise.allSettled(stuck);
    const waiting =
      "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' and application_name = 'signalbox component-manager'";
    await eventually(async () => (await rows(waiting)).length >= 4, true);
    expect(await powerOff(one)).toMatchObject({ refusal: "", unrecorded: true });
    expect((await device(one)).powerOn).toBe(false);
  });

  test.for([1, 2])("works when no host of %i takes writes, through both APIs", async (hosts) => {
    const { switches } = await site.readyRack(2);
    const lost = `@127.0.0.1:${await freePort()},`;
    for (const service of hosts > 1 ? ["credential-vault", "component-manager"] : [])
      await site.reconfigure(service, { database_url: site.servers.loginsOf(service).database_url.replace("@", lost) });
    const [{ name }] = await rows("select current_database() as name");
    const own = await site.servers.db.$client.connect();
    const reconnectAll =
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";
    await own.query(`alter database ${name} set default_transaction_read_only = on`);
    onTestFinished(async () => {
      await own.query(`alter database ${name} reset default_transaction_read_only`);
      await own.query(reconnectAll);
      own.release();
    });
    await own.query(reconnectAll);
    await eventually(
      () =>
        site.pause(switches[0]).then(
          () => "paused",
          ({ details }) => details,
        ),
      expect.stringMatching(/read-only/),
    );

    await eventually(() => powerOff(switches[0]), { refusal: "", unrecorded: true, plan: has("only the log") });
    await eventually(() => asNico(switches[1]), { error: "" });
    expect(await Promise.all(switches.map(device))).toMatchObject([{ powerOn: false }, { powerOn: false }]);
  });
});
