// No controller runs here, so a switch's record stays as a test leaves it.
import { listAuditEntries, listPasswords } from "@signalbox/client";
import { blankRotation, standingOf, withLoginRefused } from "@signalbox/model";
import { ForceRotationRequest, RotatePasswordRequest } from "@signalbox/proto/api";
import { REQUEST_ID_HEADER } from "@signalbox/proto/request-ids";
import { startSimulator } from "@signalbox/simulator";
import { readRotations, saveRotations } from "@signalbox/store";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { PROFILE } from "../site.fixture.ts";
import { aSwitch, bmcMac, outcomeOf, startApi } from "./api.fixture.ts";

const simulator = await startSimulator();
afterAll(() => simulator.stop());
const api = await startApi({
  component_manager: { nv_switch_backend: "rms" },
  rms: { api_url: `http://${simulator.addresses.rms}`, enforce_tls: false },
  rack_profiles: { NVL72: PROFILE, NVL36: PROFILE },
  bmc_rotation_enabled: true,
  signalbox: { rotation: { max_concurrent: 2 } },
});
afterAll(() => api.stop());
const { forge, vault, rows } = api;
const { db } = api.servers;
const cli = operatorOf(api);
beforeEach(async () => {
  await rows("delete from site.rotation_targets");
  await api.clear();
});

const STRONG = "Correct-horse-battery-9";
const [BMC, NVOS] = [{ credentialType: "ROTATION_BMC" }, { credentialType: "ROTATION_NVOS" }] as const;
const NO_LOGIN = { nvosUsername: undefined, nvosPassword: undefined };
const SOON = new Date(Date.now() + 3_600_000);

/** Each is Ready, in a rack of its own, and has these changes to its inventory entry. */
async function ready(...entries: object[]): Promise<string[]> {
  await api.import(
    entries.map((entry, n) => aSwitch(n, { switchSerialNumber: `TRAY${n}`, rackId: { id: `rack-${n}` }, ...entry })),
  );
  const ids = await Promise.all(entries.map((_, n) => api.discover(n)));
  await rows(`update site.switches set state = '{"state":"ready"}', sla_ends_at = null, due_at = null`);
  return ids;
}

const edit = (n: number, column: string, value: unknown) =>
  rows(`update site.switches set ${column} = $1 where bmc_mac = $2`, value, bmcMac(n));
const record = (n: number, fields: object, family = "bmc") =>
  saveRotations(db, [{ ...blankRotation(bmcMac(n), family), ...fields }]);
const recordOf = async (n: number, family = "bmc") => (await readRotations(db, [bmcMac(n)])).get(bmcMac(n))[family];
const failed = (code: string) => ({
  failures: 1,
  lastError: "it said no",
  lastErrorCode: code,
  quarantinedUntil: SOON,
});
const rotate = (request: object) => api.rotation.rotatePassword(RotatePasswordRequest.create(request));
const secretAt = async (path: string) => (await vault.read(path))?.password;
const stored = async () => ({
  targets: await rows("select * from site.rotation_targets"),
  secrets: (await vault.list("", "", 100)).filter((path) => path.includes("/site/")),
});
const NOTHING = { targets: [], secrets: [] };

describe("publishing", () => {
  test("W01 W02 BMCs start at 0 and NVOS at none, and each rotation adds one version and changes no other", async () => {
    await ready({});
    expect(await forge.getCredentialRotationStatus(BMC)).toMatchObject({ targetVersion: 0, complete: true });
    expect(await outcomeOf(forge.getCredentialRotationStatus(NVOS))).toMatch("FAILED_PRECONDITION: no NVOS password");
    await cli.ok("credential set site-bmc", { input: "for-new-ones" });
    await cli.ok("credential set site-nvos", { input: STRONG });
    expect((await stored()).targets).toEqual([]);

    expect(await forge.rotateCredential({ ...NVOS, password: `${STRONG}a` })).toMatchObject({
      ...NVOS,
      targetVersion: 0,
    });
    expect(await forge.rotateCredential(NVOS)).toMatchObject({ targetVersion: 1, startedAt: expect.any(Date) });
    expect(await forge.rotateCredential({ ...BMC, password: `${STRONG}b` })).toMatchObject({ targetVersion: 1 });
    expect((await cli.run("credential set site-bmc", { input: "later" })).stderr).toContain("New BMCs get version 1");
    expect((await cli.run("credential delete site-bmc -y")).stderr).toContain("New BMCs get version 1");
    expect(await cli.refused("credential set site-nvos", { input: STRONG })).toContain("credential rotate nvos");
    expect(await vault.read("switch_nvos/site/admin/v0")).toEqual({ username: "", password: `${STRONG}a` });
    expect(await secretAt("machines/bmc/site/root")).toBe("for-new-ones");
    expect(await secretAt("machines/bmc/site/root/v1")).toBe(`${STRONG}b`);
  });

  test.each([
    ["ROTATION_CREDENTIAL_TYPE_UNSPECIFIED", "INVALID_ARGUMENT"],
    ["UNRECOGNIZED", "NOT_FOUND"],
    ["ROTATION_HOST_UEFI", "FAILED_PRECONDITION"],
  ])("W05 the type %s is %s", async (credentialType, code) => {
    expect(await outcomeOf(forge.rotateCredential({ credentialType }))).toMatch(`${code}: credential_type`);
    expect(await stored()).toEqual(NOTHING);
  });

  test("W06 a switch without an NVOS login is named, until it has one or is retired", async () => {
    await ready({}, NO_LOGIN, NO_LOGIN);
    const refusal = await cli.refused("credential rotate nvos -y");
    expect(refusal).toContain(`NVOS login for switch-1 (${bmcMac(1)}), switch-2 (${bmcMac(2)});`);
    expect(await stored()).toEqual(NOTHING);
    await cli.ok("credential set nvos switch-1", { input: "by-hand" });
    await edit(2, "state", { state: "decommissioning", decommissioning_state: { state: "decommissioned" } });
    expect(await cli.ok("credential rotate nvos -y")).toContain("NVOS version 0 for 2 switches");
  });

  test("W06 without RMS there is no NVOS rotation, and with bmc_rotation_enabled off the command says so", async () => {
    await ready({});
    const other = await api.startReplica({
      component_manager: { nv_switch_backend: "mock" },
      bmc_rotation_enabled: false,
    });
    expect(await cli.refused(`credential rotate nvos -y --api ${other}`)).toContain("the mock backend cannot");
    expect(await stored()).toEqual(NOTHING);
    expect(await cli.run(`credential rotate bmc -y --wait --api ${other}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("bmc_rotation_enabled is false, so no BMC in service changes its password"),
      stdout: expect.stringContaining("BMC: 0 of 1 have version 1; 1 disabled"),
    });
    expect(await rows("select * from site.rotation_turns")).toEqual([]);
  });

  test.each([
    [NVOS, "", "16 characters"],
    [NVOS, "Short-1", "16 characters"],
    [NVOS, "no-capital-letter-1", "a capital"],
    [NVOS, "The-Admin-password-1", "the user's name"],
    [BMC, "NoPunctuationMark1", "a punctuation mark"],
    [BMC, STRONG.repeat(3), "at most 64"],
    [BMC, `${STRONG}é`, "ASCII"],
  ])("W07 a weak password is refused with its cause: %#", async (type, password, cause) => {
    expect(await outcomeOf(forge.rotateCredential({ ...type, password }))).toMatch(
      new RegExp(`^INVALID_ARGUMENT: password: must .*${cause}`),
    );
    expect(await stored()).toEqual(NOTHING);
  });

  test.each(["bmc", "nvos"])("W07 a %s password that the site has had is refused", async (family) => {
    await cli.ok(`credential set site-${family}`, { input: STRONG });
    for (const password of [`${STRONG}a`, `${STRONG}b`]) await rotate({ family, password });
    const before = await stored();
    for (const password of [STRONG, `${STRONG}a`, `${STRONG}b`])
      expect(await outcomeOf(rotate({ family, password }))).toMatch("INVALID_ARGUMENT: password: must be new");
    expect(await stored()).toEqual(before);
  });

  test("W07 a generated password meets NICo's rule, and the audit record has the reason but no password", async () => {
    const printed = await cli.run("credential rotate bmc -y --reason 'a laptop was lost' --from-file - --json", {
      input: STRONG,
    });
    await forge.rotateCredential(BMC);
    const generated = await secretAt("machines/bmc/site/root/v2");
    expect(generated).toMatch(/^(?=.*[A-Z])(?=.*[a-z])(?=.*\d)(?=.*[%@_])[\w%@]{16}$/);
    const entries = await Array.fromAsync(listAuditEntries(api, {}));
    const told = JSON.stringify([printed, entries], (_, value) => (typeof value === "bigint" ? "" : value));
    expect(told).toContain("a laptop was lost");
    for (const password of [STRONG, generated]) expect(told).not.toContain(password);
  });

  test("W08 X47 publishing queues every switch, and wakes only as many as may rotate", async () => {
    await ready({}, {}, {});
    await forge.rotateCredential(NVOS);
    expect(await rows("select * from site.rotation_turns")).toHaveLength(3);
    expect(await rows("select id from site.switches where due_at is not null")).toHaveLength(2);
  });

  test("W08 W09 without the vault the target does not rise", async () => {
    await api.withoutVault(async () => {
      expect(await outcomeOf(forge.rotateCredential(BMC))).toMatch("INTERNAL: the vault failed");
    });
    expect(await stored()).toEqual(NOTHING);
  });

  test("W09 a secret that is there already is adopted and said to be, unless another password is given", async () => {
    await vault.write("machines/bmc/site/root/v1", { username: "", password: STRONG });
    expect(await outcomeOf(forge.rotateCredential({ ...BMC, password: `${STRONG}x` }))).toMatch(
      "FAILED_PRECONDITION: the vault already has version 1",
    );
    expect((await stored()).targets).toEqual([]);
    expect((await cli.run("credential rotate bmc -y")).stderr).toContain("that password is adopted");
    expect(await secretAt("machines/bmc/site/root/v1")).toBe(STRONG);
    expect(await rotate({ family: "bmc" })).toMatchObject({ version: 2, adopted: false });
  });

  test("W09 of requests that race for one version, one wins, and the vault has its password", async () => {
    const passwords = [1, 2, 3, 4].map((n) => `${STRONG}${n}`);
    const outcomes = await Promise.all(
      passwords.map((password) => outcomeOf(rotate({ family: "bmc", password, expectedVersion: 1 }))),
    );
    expect(outcomes.map((outcome) => outcome.split(":")[0]).sort()).toEqual([
      ...Array(3).fill("FAILED_PRECONDITION"),
      "OK",
    ]);
    expect(await secretAt("machines/bmc/site/root/v1")).toBe(passwords[outcomes.indexOf("OK")]);
  });

  test("a dry run publishes nothing, and a repeated request does so once, in either API", async () => {
    expect(await cli.ok("credential rotate bmc --dry-run")).toContain("would publish BMC version 1");
    expect(await cli.refused("credential rotate bmc")).toContain("add --yes");
    expect(await stored()).toEqual(NOTHING);
    for (const _ of [1, 2]) {
      expect(await cli.json("credential rotate bmc -y --request-id one")).toMatchObject({ version: 1 });
      const options = { headers: { [REQUEST_ID_HEADER]: "two" } };
      expect(await forge.rotateCredential(NVOS, options)).toMatchObject({ targetVersion: 0 });
    }
    expect((await stored()).secrets).toHaveLength(2);
  });

  test("X47 a per-switch version has no site-wide secret, and takes no given password", async () => {
    expect(await outcomeOf(rotate({ family: "nvos", perSwitch: true, password: STRONG }))).toMatch("INVALID_ARGUMENT");
    const other = await api.startReplica({ signalbox: { rotation: { per_switch: true } } });
    expect(await cli.json(`credential rotate nvos -y --api ${other}`)).toMatchObject({ per_switch: true });
    expect((await stored()).secrets).toEqual([]);
    expect(await cli.json(`credential rotate nvos -y --no-per-switch --api ${other}`)).toMatchObject({
      per_switch: false,
    });
  });

  test("a new version ends the quarantine only of a device that rejected the last", async () => {
    await ready({}, {});
    await record(0, failed("rejected"));
    await record(1, failed("bmcLoginRefused"));
    await forge.rotateCredential(BMC);
    expect((await forge.getCredentialRotationStatus(BMC)).quarantinedDeviceMacs).toEqual([bmcMac(1)]);
  });
});

describe("the status", () => {
  /** The switches are numbered as the causes are listed. */
  async function mixedSite() {
    await ready({}, {}, {}, {}, {}, {}, {}, { bmcRetainCredentials: true }, {}, {}, {});
    await forge.rotateCredential({ ...BMC, reason: "quarterly" });
    await record(0, { currentVersion: 1, passwordSetAt: new Date(Date.now() - 7_200_000) });
    await record(2, { ...failed("bmcLoginRefused"), stagedVersion: 1, attempts: 1 });
    await edit(3, "pause", { by: "ana", reason: "recabling", at: new Date().toISOString() });
    await edit(4, "state", { state: "error", cause: "no" });
    await edit(5, "state", { state: "rotatingbmc", retry_count: 0 });
    await record(6, failed("noLogin"));
    await edit(8, "state", { state: "fetchinfo" });
    await edit(9, "state", { state: "decommissioning", decommissioning_state: { state: "decommissioned" } });
    await edit(10, "deleted", new Date());
    return [undefined, "waiting", "quarantined", "paused", "error", "rotating", "no_login", "retained", "busy"];
  }

  test("W03 W10 counts managed switches, with or without a record, and tells of one by its MAC", async () => {
    await mixedSite();
    const all = await forge.getCredentialRotationStatus(BMC);
    expect(all).toMatchObject({ targetVersion: 1, converged: 1n, pending: 5n, quarantined: 2n, complete: false });
    expect(all.quarantinedDeviceMacs.sort()).toEqual([bmcMac(2), bmcMac(6)]);
    const one = (deviceMac: string) => forge.getCredentialRotationStatus({ ...BMC, deviceMac });
    expect(await one(bmcMac(2).toLowerCase())).toMatchObject({
      pending: 0n,
      quarantined: 1n,
      device: { rotatingToVersion: 1, quarantinedUntil: SOON, rotateAttempts: 1, lastError: "it said no" },
    });
    expect(await one(bmcMac(0))).toMatchObject({ complete: true, device: { converged: true, currentVersion: 1 } });
    expect(await outcomeOf(one("nonsense"))).toMatch("INVALID_ARGUMENT");
    for (const n of [7, 9, 99]) expect(await outcomeOf(one(bmcMac(n)))).toMatch("NOT_FOUND");
  });

  test("each switch has its cause and the model's standing, on whichever page it is", async () => {
    const causes = await mixedSite();
    const listed = await Array.fromAsync(listPasswords(api, { pageSize: 2 }));
    expect(listed).toHaveLength(2 * causes.length);
    for (const [n, cause] of causes.entries()) {
      const facts = { record: await recordOf(n), target: { version: 1 }, retainsBmcLogin: n === 7, now: new Date() };
      const { lag, standing } = listed.find((one) => one.family === "bmc" && one.bmcMac === bmcMac(n));
      expect([lag?.cause, standing]).toEqual([cause, standingOf(facts)]);
    }
  });

  test("the command puts the stuck first, gives ages and next actions, and --wait fails for them", async () => {
    await mixedSite();
    const text = await cli.ok("credential status --limit 4");
    expect(text).toMatch(/BMC: 1 of 8 have version 1; .*1 paused/);
    expect(text).toMatch(/Reason: +quarterly\n.*\n +Age: +at most 2h.*; unknown for 8\nNVOS: never rotated/);
    expect(text.match(/^switch-\d+(?= )/gm)).toEqual(["switch-2", "switch-3", "switch-4", "switch-6"]);
    expect(text).toMatch(
      /switch-2: its BMC password may be the stored one or version 1: it said no; it is left alone until .*\n +signalbox credential set bmc /,
    );
    expect(await cli.ok("credential status switch-0 --family bmc --wait")).toMatch(/switch-0 +rack-0 +bmc +1 +- +2h/);
    expect((await cli.run("credential status switch-1 --timeout 1s")).status).toBe(2);
    expect((await cli.run("credential status switch-3 --wait")).status).toBe(1);
    await edit(8, "sla_ends_at", new Date(0));
    expect(await cli.refused("credential status switch-8 --wait")).toContain("1 overdue");
    expect(await cli.refused("credential status --rack none")).toContain("no managed switch matches");
  });

  test("W10 tells of a switch that keeps an older password while it is being decommissioned", async () => {
    await ready({}, {}, {});
    await forge.rotateCredential(BMC);
    await record(1, { currentVersion: 1 });
    for (const [n, state] of ["factoryresetnvos", "factoryresetnvos", "decommissioned"].entries())
      await edit(n, "state", { state: "decommissioning", decommissioning_state: { state } });
    const text = await cli.ok("credential status --wait");
    expect(text.match(/Left out: +\d+ being decommissioned/g)).toEqual([expect.stringContaining(" 1 ")]);
  });

  test("an NVOS that accepts neither password waits for an operator, and for no date", async () => {
    await ready({});
    await forge.rotateCredential(NVOS);
    await record(
      0,
      withLoginRefused({ ...(await recordOf(0, "nvos")), stagedVersion: 0 }, "it said no", new Date()),
      "nvos",
    );
    const { passwords } = await cli.json("credential status");
    expect(passwords).toMatchObject([
      { quarantined_until: null, lag: { cause: "login_refused", summary: "it said no" } },
    ]);
  });

  test("X37 a failed rotation needs attention, and one that waits does not", async () => {
    await mixedSite();
    const explained = async (name: string) => (await api.switches.explainSwitch({ switch: name })).explanation;
    expect(await explained("switch-1")).toMatchObject({ needsOperator: false });
    expect(await explained("switch-2")).toMatchObject({
      needsOperator: true,
      code: "passwordUncertain",
      nextAction: { kind: "set-login", family: "bmc" },
    });
    const { groups } = await api.attention.getAttention({});
    const codes = groups.flatMap(({ cause, code }) => (cause === "rotation" ? code : []));
    expect(codes.sort()).toEqual(["passwordUncertain", "rotationFailing"]);
  });
});

describe("by hand", () => {
  const device = (id: string) => ({ deviceId: { value: { $case: "switchId", value: { id } } } });
  const trigger = (request: object) => outcomeOf(forge.triggerBmcCredentialRotation({ mode: "Set", ...request }));

  test("W11 the flag is set and cleared in any state, by id, MAC or both, and bad requests change nothing", async () => {
    const [id, otherId] = await ready({}, {});
    await edit(0, "state", { state: "error", cause: "no" });
    const bmc = { bmcMac: bmcMac(0) };
    for (const bad of [{}, { bmcMac: "x" }, { ...bmc, mode: "Unspecified" }, { ...bmc, ...device(otherId) }])
      expect(await trigger(bad)).toMatch("INVALID_ARGUMENT");
    expect(await trigger({ bmcMac: bmcMac(9) })).toMatch("NOT_FOUND");
    expect(await rows("select * from site.rotation_records")).toEqual([]);
    for (const named of [bmc, device(id), { ...bmc, ...device(id) }])
      for (const mode of ["Set", "Clear"]) {
        expect(await trigger({ ...named, mode })).toBe("OK");
        expect((await recordOf(0)).forced).toBe(mode === "Set");
      }
  });

  test("forcing needs a selection, and for NVOS a version and a login", async () => {
    await ready({});
    const everything = ForceRotationRequest.create({ family: "bmc" });
    expect(await outcomeOf(api.rotation.forceRotation(everything))).toMatch("INVALID_ARGUMENT: filter");
    expect(await cli.refused("credential force nvos switch-0 -y")).toContain("no NVOS password has been published");
    await forge.rotateCredential(NVOS);
    await ready({}, NO_LOGIN);
    expect(await cli.refused("credential force nvos switch-0 switch-1 -y")).toContain("NVOS login for switch-1");
    await cli.ok("credential force nvos switch-0 --dry-run");
    expect(await rows("select * from site.rotation_records")).toEqual([]);
    expect(await cli.json("credential force nvos --rack rack-0 -y")).toMatchObject([{ forced: true }]);
  });

  test.each(["bmc", "nvos"])(
    "a %s login that is stored ends the quarantine, and the staged version stays",
    async (family) => {
      await ready({});
      const { version } = await rotate({ family, password: STRONG });
      await record(0, { ...failed("callFailed"), stagedVersion: version, passwordSetAt: new Date() }, family);
      await rows("update site.switches set due_at = null");
      await cli.ok(`credential set ${family} switch-0`, { input: "by-hand" });
      expect(await recordOf(0, family)).toMatchObject({
        stagedVersion: version,
        quarantinedUntil: null,
        passwordSetAt: null,
      });
      expect(await rows("select id from site.switches where due_at is not null")).toHaveLength(1);
      expect(await cli.json(`credential show ${family} switch-0`)).toMatchObject({
        password: "by-hand",
        unconfirmed_password: STRONG,
      });
    },
  );

  test.each(["bmc", "nvos"])("the status lists a %s password that is not its version's", async (family) => {
    await ready({});
    const { version } = await rotate({ family, password: STRONG });
    await record(0, { currentVersion: version }, family);
    const causesAfter = async (input: string) => {
      await cli.ok(`credential set ${family} switch-0`, { input });
      return (await cli.json("credential status --wait")).passwords.map(({ lag }) => lag.cause);
    };
    expect(await causesAfter("the-leaked-one")).toEqual(["set_by_hand"]);
    expect(await causesAfter(STRONG)).toEqual([]);
  });

  test("W04 a record goes with its switch or its BMC's login, and a switch's own password with its expected record", async () => {
    const ids = await ready({}, {}, {});
    const ownPath = `signalbox/passwords/bmc/${bmcMac(2)}/v1`;
    await vault.write(ownPath, { username: "", password: STRONG });
    for (const n of [0, 1, 2]) await record(n, { currentVersion: 1, currentPerSwitch: n === 2 });
    await cli.ok("credential delete bmc switch-0 -y");
    await api.switches.deleteSwitch({ switch: ids[1], force: true, deleteExpected: false });
    await api.switches.deleteSwitch({ switch: ids[2], force: true, deleteExpected: true });
    expect(await rows("select * from site.rotation_records")).toEqual([]);
    expect(await vault.read(ownPath)).toBeUndefined();
  });
});
