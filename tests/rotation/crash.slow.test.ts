// Guarantee I, with a switch at every step of a rotation when a fault strikes. Each switch has a rack to itself, since only
// one in a rack rotates at a time, and is paused until its barrier stands.
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { hasHashiCorp } from "../../apps/credential-vault/src/vault.fixture.ts";
import { startCollector } from "../process/collector.fixture.ts";
import { PATIENTLY, startRotatingSite } from "./site.fixture.ts";
import { BARRIERS_SQL, ECHO, lossesOf, STEPS } from "./steps.fixture.ts";

/** The vault's service takes part too. It is killed below, and kept away. */
const VICTIMS = {
  nvos: ["switch-controller", "component-manager"],
  bmc: ["switch-controller", "bmc-gateway"],
};
const BYSTANDERS = {
  nvos: ["bmc-gateway", "site-explorer", "rack-controller", "config-controller"],
  bmc: ["component-manager", "site-explorer", "rack-controller", "config-controller"],
};
/** A call on the bus times out after 5 s, and the fault is to find it still waiting. Steps left by then get another strike. */
const GATHERING_MS = 3_000;

const collector = await startCollector();
afterAll(collector.stop);
for (const [name, value] of Object.entries(collector.environment)) vi.stubEnv(name, value);
afterAll(() => vi.unstubAllEnvs());

const SITES = ["nvos", "bmc"].flatMap((family) =>
  ["built-in", ...(hasHashiCorp ? ["hashicorp"] : [])].map((backend) => ({ family, backend })),
);

describe.concurrent.for(SITES)("I X47 $family passwords in the $backend vault", ({ family, backend }) => {
  let site: Awaited<ReturnType<typeof startRotatingSite>>;
  beforeAll(async () => {
    site = await startRotatingSite({ racks: STEPS[family].length, backend });
    await site.db.query(BARRIERS_SQL);
    return site[Symbol.asyncDispose];
  }, 600_000);

  const unpause = ({ id }) => vi.waitFor(() => site.client.switches.unpauseSwitch({ switch: id }), PATIENTLY);

  /** Leaves every switch paused, with a password of this kind and a newer version to take up. Gives each its step. */
  async function line(steps, perSwitch: boolean) {
    const [status] = (await site.client.rotation.getRotationStatus({ family })).families;
    if (status.version === undefined || status.perSwitch !== perSwitch || !status.complete || !status.oldestSetAt)
      await site.expectConverged(family, await site.publish(family, perSwitch));
    const lined = await Promise.all(
      site.switches.map(async (one) => {
        await site.client.switches.pauseSwitch({ switch: one.id, reason: "until its barrier stands" });
        return { ...one, before: (await site.observe(family, one)).password };
      }),
    );
    const version = await site.publish(family, perSwitch);
    const wanted = steps.filter(({ perSwitchOnly }) => perSwitch || !perSwitchOnly);
    const stepped = wanted.map((step, index) => ({ ...lined[index], step, name: step.name }));
    return { version, stepped, all: [...stepped, ...lined.slice(wanted.length)] };
  }

  async function runInto(one, { isLost = false } = {}) {
    const barrier = await one.step.raise(site, one, { isLost });
    await unpause(one);
    await vi.waitFor(async () => expect(await barrier.hasCaught(), one.name).toBe(true), {
      ...PATIENTLY,
      interval: 25,
    });
    return { ...one, barrier };
  }

  /** The switch has come exactly as far as its step says, and the vault has a password that works. */
  async function expectAtItsStep(one) {
    await vi.waitFor(async () => {
      const { staged, password, inVault } = await site.observe(family, one);
      const changed = inVault[0] === password ? "stored" : "changed";
      const stage = staged === null ? "unstaged" : password === one.before ? "staged" : changed;
      expect(stage, one.name).toBe(one.step.stage);
      expect(inVault, one.name).toContain(password);
    }, PATIENTLY);
    return one;
  }

  async function finish(version: number, all) {
    await Promise.all(all.filter(({ step }) => !step).map(unpause));
    await site.expectConverged(family, version, all);
    for (const one of all) expect((await site.observe(family, one)).password, one.name).not.toBe(one.before);
  }

  /** `strike` is given the switches that are held, and a function that lets them go on. */
  async function atEveryStep({ perSwitch, withSecondTarget }, strike) {
    let { version, stepped, all } = await line(STEPS[family], perSwitch);
    const { true: lasting, undefined: left } = Object.groupBy(stepped, ({ step }) => step.isLasting);
    let held = await Promise.all(lasting.map((one) => runInto(one).then(expectAtItsStep)));
    while (left.length > 0) {
      // One at a time, because calls that are made together share a message, and so would share a barrier.
      let until: number | undefined;
      do {
        held.push(await runInto(left.shift()).then(expectAtItsStep));
        until ??= performance.now() + GATHERING_MS;
      } while (left.length > 0 && performance.now() < until);
      // The last is of the other kind. An earlier one would take steps away from the switches that are left.
      if (withSecondTarget) version = await site.publish(family, left.length > 0 ? perSwitch : !perSwitch);
      await strike(held, () => Promise.all(held.map(({ barrier }) => barrier.lift())));
      held = [];
    }
    await finish(version, all);
  }

  function killing(...victims: string[]) {
    return async (_, goOn) => {
      const { pids } = await site.running.describe();
      for (const victim of victims) process.kill(pids[victim][0], "SIGKILL");
      await goOn();
      for (const victim of victims) {
        const isReplaced = async () =>
          (await site.running.describe()).pids[victim].some((pid) => pid !== pids[victim][0]);
        await vi.waitUntil(isReplaced, PATIENTLY);
      }
    };
  }

  /** Each switch runs into the missing vault, unless it needs it no more. None lets go of a password that it may have. */
  async function untilVaultIsMissed(held, goOn) {
    const asked: string[] = [];
    using _ = site.bus.intercept(({ call, part, request }) => {
      if (call.startsWith("VaultService") && part === "request") asked.push(request);
      return false;
    });
    await goOn();
    for (const one of held) {
      await vi.waitFor(async () => {
        const { state, trouble, staged } = await site.observe(family, one, { withVault: false });
        const hasMissedIt = /vault/i.test(trouble) || asked.some((request) => request.includes(one.bmcMac));
        expect(hasMissedIt || (one.step.stage === "stored" && state === "ready"), one.name).toBe(true);
        if (one.step.stage === "changed") expect(staged, one.name).not.toBeNull();
      }, PATIENTLY);
    }
  }

  async function withoutVaultService(held, goOn) {
    const { supervisor } = site.running;
    // Frozen, the supervisor cannot start another.
    process.kill(supervisor.pid, "SIGSTOP");
    const thaw = () => process.kill(supervisor.pid, "SIGCONT");
    await killing("credential-vault")(held, () => untilVaultIsMissed(held, goOn).finally(thaw));
  }

  async function withoutHashiCorp(held, goOn) {
    site.wayToHashiCorp.silence();
    await untilVaultIsMissed(held, goOn).finally(site.wayToHashiCorp.restore);
  }

  const strikes = [
    ...VICTIMS[family].map((victim) => ({ what: `${victim} is killed`, strike: killing(victim) })),
    { what: "credential-vault is killed and kept away", strike: withoutVaultService },
  ];
  // Over the two vaults, each fault meets both kinds of password, with and without a second target.
  const isBuiltIn = backend === "built-in";
  const rounds = [
    ...strikes.map((round, index) => ({
      ...round,
      perSwitch: isBuiltIn === index < 2,
      withSecondTarget: isBuiltIn === (index !== 1),
    })),
    ...(isBuiltIn
      ? [
          {
            what: "a second target is published",
            strike: (_, goOn) => goOn(),
            perSwitch: false,
            withSecondTarget: true,
          },
          {
            what: "each other service is killed",
            strike: killing(...BYSTANDERS[family]),
            perSwitch: true,
            withSecondTarget: false,
          },
        ]
      : [{ what: "HashiCorp Vault is silent", strike: withoutHashiCorp, perSwitch: true, withSecondTarget: false }]),
  ];

  describe("one fault after another", { concurrent: false }, () => {
    test.for(rounds)("$what at every step (per switch: $perSwitch, second target: $withSecondTarget)", (round) =>
      atEveryStep(round, round.strike),
    );

    test("each request and reply is lost, and the device quotes the passwords, which then show nowhere", async () => {
      const calls = new Set<string>();
      const { version, stepped, all } = await line(lossesOf(family), true);
      using _ = site.bus.intercept(({ call, request }) => {
        if (stepped.some(({ id, bmcMac }) => request.includes(id) || request.includes(bmcMac))) calls.add(call);
        return false;
      });
      for (const one of stepped) await (await runInto(one, { isLost: true })).barrier.lift();
      await finish(version, all);
      // So a call that is added to a rotation must be added to its steps. Probes and sweeps go on beside it.
      for (const other of ["GatewayService.InspectBmc", "VaultService.ListPaths", "VaultService.SeedLogins"])
        calls.delete(other);
      expect(calls).toEqual(new Set(STEPS[family].flatMap(({ call }) => call ?? [])));

      await site.cli("credential", "status", "--all");
      const others = { echo: ECHO, switchId: stepped[0].id };
      const { echo, switchId, ...leaks } = await site.wherePasswordsAre(collector.spans, others);
      expect(echo).toContain("write-ahead log");
      expect(switchId).toEqual(expect.arrayContaining(["database", "events", "logs", "spans", "support bundle"]));
      expect(leaks).toEqual({});
    });
  });
});
