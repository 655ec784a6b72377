import { describe, expect, test } from "vitest";
import { FaultKind } from "../index.ts";
import { bmcStream, first, HOUR, SLOW, second, startRack } from "../simulator.fixture.ts";

const SYSTEM = "Systems/System_0";
const RESET = `${SYSTEM}/Actions/ComputerSystem.Reset`;
const FACTORY_RESET = "Managers/BMC_0/Actions/Manager.ResetToDefaults";
const ACCOUNT = "/redfish/v1/AccountService/Accounts/root";

const post = (ResetType) => ({ method: "POST", body: { ResetType } });
const messageId = ({ body }) => body.error["@Message.ExtendedInfo"][0].MessageId.split(".").at(-1);
const withToken = ({ headers }) => ({ basic: false, headers: { "x-auth-token": headers["x-auth-token"] } });
const logIn = (bmc, spec, headers) =>
  bmc(spec, "SessionService/Sessions", {
    method: "POST",
    basic: false,
    headers,
    body: { UserName: spec.bmcUsername, Password: spec.bmcPassword },
  });

describe("the tray", () => {
  test("every link resolves, to 12 chassis and 11 firmware entries", async () => {
    const { bmc } = await startRack();
    const found = new Map([["/redfish/v1", undefined]]);
    for (const path of found.keys()) {
      const { status, body } = await bmc(first, path);
      expect([status, body["@odata.id"]]).toEqual([200, path]);
      found.set(path, body);
      for (const [, link] of JSON.stringify(body).matchAll(/"(?:@odata.id|@Redfish.ActionInfo)":"([^"]+)"/g)) {
        if (!found.has(link)) found.set(link, undefined);
      }
    }
    const at = (path) => found.get(`/redfish/v1/${path}`);
    expect(at("UpdateService/FirmwareInventory").Members).toHaveLength(11);
    const chassis = at("Chassis").Members.map((member) => found.get(member["@odata.id"]));
    expect(chassis).toHaveLength(12);
    expect(chassis.filter((one) => one.SerialNumber === first.serial).map((one) => one.Id)).toEqual([
      "MGX_NVSwitch_0",
      "MGX_NVSwitch_1",
      "SYS_eeprom",
      "System_0",
    ]);
    expect(chassis[0]).toMatchObject({ Id: "BMC_eeprom", Model: "P3809" });
    expect(at(SYSTEM).Links.Chassis).toEqual([{ "@odata.id": chassis[0]["@odata.id"] }]);
    expect(at(`${SYSTEM}/ResetActionInfo`).Parameters[0].AllowableValues).toHaveLength(7);
    expect(at("Managers/BMC_0").Actions["#Manager.ResetToDefaults"]["ResetType@Redfish.AllowableValues"]).toEqual([
      "ResetAll",
    ]);
  });

  test("the Host header chooses the tray", async () => {
    const { bmc, control } = await startRack();
    expect((await bmc(second, SYSTEM, { headers: { host: `${second.bmcIp}:443` } })).body.SerialNumber).toBe(
      second.serial,
    );
    await expect(bmc({ ...first, bmcIp: "127.9.9.9" }, SYSTEM)).rejects.toThrow("socket hang up");
    expect((await control.getStats()).unknownHostRequests).toBe(1);
  });

  test("$select and only work", async () => {
    const { bmc } = await startRack();
    const { body } = await bmc(first, "Systems?only&$select=PowerState");
    expect(Object.keys(body)).toEqual(["@odata.id", "@odata.type", "PowerState"]);
  });

  test.each([
    [404, "ResourceNotFound", "Systems/1", {}],
    [501, "QueryNotSupported", "Chassis?$expand=.", {}],
    [405, "OperationNotAllowed", RESET, {}],
    [405, "OperationNotAllowed", SYSTEM, { method: "DELETE" }],
    [412, "HeaderInvalid", SYSTEM, { headers: { "odata-version": "3.0" } }],
    [400, "ActionParameterNotSupported", RESET, post("Nmi")],
    [400, "ActionParameterNotSupported", FACTORY_RESET, post("PreserveNetwork")],
    [400, "ActionParameterMissing", RESET, post(undefined)],
    [400, "MalformedJSON", RESET, { method: "POST", body: "{" }],
    [415, "HeaderInvalid", RESET, { ...post("On"), headers: { "content-type": "text/plain" } }],
  ])("%i %s at %s", async (status, id, path, options) => {
    const { bmc } = await startRack();
    const reply = await bmc(first, path, options);
    expect([reply.status, messageId(reply)]).toEqual([status, id]);
  });

  test("a restart is counted, and a factory reset takes the password and the sessions", async () => {
    const { bmc, control, state } = await startRack();
    const managed = { ...first, bmcPassword: "managed-password" };
    await control.changeSwitch(managed);
    const session = await logIn(bmc, managed);
    expect((await bmc(managed, RESET, post("ForceRestart"))).status).toBe(200);
    expect((await bmc(managed, FACTORY_RESET, post("ResetAll"))).status).toBe(200);
    expect((await bmc(managed, FACTORY_RESET, post("ResetAll"))).status).toBe(401);
    expect((await bmc(first, SYSTEM, withToken(session))).status).toBe(401);
    expect(messageId(await bmc(first, SYSTEM))).toBe("PasswordChangeRequired");
    expect(await state(first)).toMatchObject({ restarts: 1, bmcResets: 1 });
  });
});

describe("authentication", () => {
  test("only the root is open", async () => {
    const { bmc } = await startRack();
    expect((await bmc(first, "", { basic: false })).body.Product).toBe("P3809");
    expect(await bmc(first, "Systems", { basic: false })).toMatchObject({ status: 401, body: "" });
    expect((await bmc(first, "Systems", { basic: false, headers: { accept: "text/html" } })).status).toBe(307);
  });

  test("a session ends at logout or after half an hour idle", async () => {
    const { bmc, control, state } = await startRack();
    const [one, other] = [await logIn(bmc, first), await logIn(bmc, first)];
    expect([one.status, (await state(first)).bmcSessions]).toEqual([201, 2]);
    await bmc(first, one.headers.location, { method: "DELETE", ...withToken(one) });
    expect((await bmc(first, SYSTEM, withToken(one))).status).toBe(401);
    expect((await bmc(first, SYSTEM, withToken(other))).status).toBe(200);
    await control.advanceClock(HOUR / 2);
    expect((await bmc(first, SYSTEM, withToken(other))).status).toBe(401);
    expect((await logIn(bmc, first, { "x-requested-with": "x" })).headers).not.toHaveProperty("x-auth-token");
  });

  test("ten failures in a row lock the account for 600 s", async () => {
    const { bmc, control, state } = await startRack();
    const afterFailures = async (count) => {
      for (let failure = 0; failure < count; failure++) await bmc({ ...first, bmcPassword: "wrong" }, SYSTEM);
      return (await bmc(first, SYSTEM)).status;
    };
    expect([await afterFailures(9), await afterFailures(9), await afterFailures(10)]).toEqual([200, 200, 401]);
    await control.advanceClock(600_000);
    expect(await afterFailures(0)).toBe(200);
    expect((await state(first)).failedLogins).toBe(29);
  });

  test("a required password change blocks everything but the account", async () => {
    const { bmc, control } = await startRack();
    await control.injectFault({ kind: FaultKind.BMC_PASSWORD_CHANGE_REQUIRED, bmcMac: first.bmcMac });
    const [session, other] = [await logIn(bmc, first), await logIn(bmc, first)];
    expect(session.body["@Message.ExtendedInfo"][0].MessageArgs).toEqual([ACCOUNT]);
    expect((await bmc(first, "Systems")).status).toBe(403);
    expect((await bmc(second, "Systems")).status).toBe(200);

    const { etag } = (await bmc(first, ACCOUNT)).headers;
    const change = async (Password, tag) => {
      const headers = { ...withToken(session).headers, "if-match": tag };
      return (await bmc(first, ACCOUNT, { method: "PATCH", body: { Password }, headers })).status;
    };
    expect(await change("long-enough-password", '"stale"')).toBe(412);
    expect(await change("short", etag)).toBe(400);
    expect(await change("long-enough-password", etag)).toBe(204);
    expect((await bmc(first, "Systems", withToken(session))).status).toBe(200);
    expect((await bmc(first, "Systems", withToken(other))).status).toBe(401);
  });

  test("a weak password is refused, and so is one that the account has had", async () => {
    const { bmc, state } = await startRack();
    const change = async (bmcPassword, Password) =>
      (await bmc({ ...first, bmcPassword }, ACCOUNT, { method: "PATCH", body: { Password } })).status;
    expect(await change(first.bmcPassword, "onlysmallletters")).toBe(400);
    expect(await change(first.bmcPassword, "the-first-password")).toBe(204);
    expect(await change("the-first-password", "the-first-password")).toBe(400);
    expect(await change("the-first-password", "the-second-password")).toBe(204);
    expect(await change("the-second-password", "the-first-password")).toBe(400);
    expect(await state(first)).toMatchObject({ bmcPassword: "the-second-password", bmcPasswordChanges: 2 });
  });

  test("the account locks as its policy says, and that stays on record", async () => {
    const { bmc, control, state } = await startRack();
    const body = { AccountLockoutThreshold: 1, AccountLockoutDuration: 5 };
    expect((await bmc(first, "AccountService", { method: "PATCH", body })).status).toBe(204);
    await bmc({ ...first, bmcPassword: "wrong" }, SYSTEM);
    expect(await state(first)).toMatchObject({ bmcLocked: true, bmcLockouts: 1, bmcFailedLogins: 1 });
    await control.advanceClock(5_000);
    expect(await state(first)).toMatchObject({ bmcLocked: false, bmcLockouts: 1 });
  });
});

describe("faults", () => {
  async function broken(kind, options = {}, settings = {}) {
    const rack = await startRack(settings);
    await rack.control.injectFault({ kind, bmcMac: first.bmcMac, ...options });
    return rack;
  }

  test.each([
    [FaultKind.BMC_HTML, SYSTEM, { status: 200, body: expect.stringContaining("<!DOCTYPE html>") }],
    [FaultKind.BMC_BUSY, SYSTEM, { status: 503, headers: { "retry-after": "1" } }],
    [FaultKind.BMC_STRAY_401, SYSTEM, { status: 401 }],
    [FaultKind.BMC_SERIAL_NA, "Chassis/MGX_NVSwitch_0", { body: { SerialNumber: "NA" } }],
    [FaultKind.BMC_HEALTH_CRITICAL, SYSTEM, { body: { Status: { Health: "Critical" } } }],
    [
      FaultKind.BMC_FOREIGN_LINK,
      "",
      { body: { Systems: { "@odata.id": "https://127.255.255.254/redfish/v1/Systems" } } },
    ],
    [
      FaultKind.BMC_ENDLESS_PAGES,
      "Chassis?$skip=7",
      { body: { "Members@odata.nextLink": "/redfish/v1/Chassis?$skip=8" } },
    ],
  ])("%s strikes its own tray until it is cleared", async (kind, path, symptom) => {
    const { bmc, control } = await broken(kind);
    expect(await bmc(second, path)).not.toMatchObject(symptom);
    expect(await bmc(first, path)).toMatchObject(symptom);
    await control.clearFaults();
    expect(await bmc(first, path)).not.toMatchObject(symptom);
  });

  test("a stray 401 comes once and is no failed login", async () => {
    const { bmc, state } = await broken(FaultKind.BMC_STRAY_401);
    expect([(await bmc(first, SYSTEM)).status, (await bmc(first, SYSTEM)).status]).toEqual([401, 200]);
    expect((await state(first)).failedLogins).toBe(0);
  });

  test("a hung BMC holds its request while the others answer", async () => {
    const { bmc, control, state } = await broken(FaultKind.BMC_HANGS);
    const hung = bmc(first, SYSTEM).catch((error) => error.message);
    await expect.poll(async () => (await state(first)).bmcRequests).toBe(1);
    expect((await bmc(second, SYSTEM)).status).toBe(200);
    expect(await Promise.race([hung, "still waiting"])).toBe("still waiting");
    await control.clearFaults();
    expect(await hung).toBe("socket hang up");
  });

  test("a huge body streams until the caller gives up", async () => {
    const { addresses, bmc } = await broken(FaultKind.BMC_HUGE_BODY, { times: 1 });
    let bytes = 0;
    for await (const chunk of await bmcStream(addresses.bmc, first, SYSTEM)) {
      bytes += chunk.length;
      if (bytes > 2 ** 24) break;
    }
    expect(bytes).toBeGreaterThan(2 ** 24);
    expect((await bmc(first, SYSTEM)).status).toBe(200);
  });

  test.each([
    [FaultKind.BMC_DROPS_CONNECTION, 0],
    [FaultKind.BMC_REPLY_CUT, 1],
  ])("%s cuts the chosen action after %i resets", async (kind, bmcResets) => {
    const { bmc, state } = await broken(kind, { rpc: "Manager.ResetToDefaults" });
    expect((await bmc(first, RESET, post("ForceRestart"))).status).toBe(200);
    await expect(bmc(first, FACTORY_RESET, post("ResetAll"))).rejects.toThrow("socket hang up");
    expect((await state(first)).bmcResets).toBe(bmcResets);
  });

  test("with the port down connections are refused", async () => {
    const { bmc, control } = await broken(FaultKind.BMC_DOWN, { bmcMac: "" });
    await expect(bmc(first, SYSTEM)).rejects.toThrow("ECONNREFUSED");
    await control.clearFaults();
    expect((await bmc(first, SYSTEM)).status).toBe(200);
  });

  test.each([
    ["", "Completed", 1],
    ["no power", "Exception", 0],
  ])("a task with the message '%s' ends %s, and its monitor says 204 once", async (message, TaskState, restarts) => {
    const { bmc, control, state } = await broken(FaultKind.BMC_TASK, { message }, SLOW);
    const accepted = await bmc(first, RESET, post("ForceRestart"));
    const monitor = async () => (await bmc(first, accepted.headers.location)).status;
    expect([accepted.status, await monitor()]).toEqual([202, 202]);
    await control.advanceClock(HOUR);
    expect([await monitor(), await monitor()]).toEqual([204, 404]);
    expect((await bmc(first, accepted.body["@odata.id"])).body).toMatchObject({ TaskState });
    expect((await state(first)).restarts).toBe(restarts);
  });
});
