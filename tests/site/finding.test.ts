// Naming, listing and watching switches, on a small site with one switch in each condition.
import { randomUUID } from "node:crypto";
import { status } from "@grpc/grpc-js";
import { listSwitches, watchSwitches } from "@signalbox/client";
import { deriveSwitchId } from "@signalbox/model";
import {
  MaintenanceAction as Action,
  ListOperationsRequest,
  ListSwitchesRequest,
  type Switch,
  type SwitchFilter,
} from "@signalbox/proto/api";
import { JobKind } from "@signalbox/simulator";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../site.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const site = await operateSite({ settings: { sitename: "lab" } });
const { api } = site;
const labelled = (labels: Record<string, string>) => (one) => {
  one.entry.metadata.labels = Object.entries(labels).map(([key, value]) => ({ key, value }));
};
const [ready, plain, failed, shelved, waiting, overdue] = await Promise.all([
  site.readySwitch(labelled({ row: "a", "it's": "100%" })),
  site.readySwitch(labelled({ row: "b" })),
  site.failedSwitch(JobKind.CERTIFICATE),
  site.failedSwitch(JobKind.CERTIFICATE),
  site.waitingSwitch(),
  site.waitingSwitch(),
  site.undiscoveredSwitch(),
]);
const everyone = [ready, plain, failed, shelved, waiting, overdue];
const idsOf = (switches: { id: string }[]) => switches.map(({ id }) => id).sort();
const list = (request: object) => api.switches.listSwitches(ListSwitchesRequest.create(request));

beforeAll(async () => {
  await site.pause(shelved);
  await site.outlastSla(overdue);
});

test("a switch is named by id, a prefix of it, name, serial number or either MAC, in any spelling", async () => {
  const { id, name, spec } = ready;
  const names = [
    id,
    id.slice(0, 20),
    ` ${name.toUpperCase()} `,
    spec.serial.toLowerCase(),
    spec.bmcMac.replaceAll(":", "-"),
    spec.nvosMac,
  ];
  for (const given of names) expect((await site.show({ id: given }))?.id, given).toBe(id);
  await expect(site.show({ id: "sw100" })).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, "fits several"));
  await expect(site.show({ id: "%" })).rejects.toMatchObject(refusal(status.NOT_FOUND, "no switch has"));
});

test.for<[string, Partial<SwitchFilter>, { id: string }[]]>([
  ["nothing", {}, everyone],
  ["names", { switches: [ready.name, failed.mac, ready.id] }, [ready, failed]],
  ["a rack", { rackId: plain.spec.rackId }, [plain]],
  ["a label's value", { labelSelector: "it's=100%" }, [ready]],
  ["a label, but not with one value", { labelSelector: "row, row!=a" }, [plain]],
  ["the lack of a label", { labelSelector: "!environment" }, [ready, plain]],
  ["states", { states: ["ERROR", "ready"] }, [ready, plain, failed, shelved]],
  ["a phase", { phases: ["pending"] }, [waiting, overdue]],
  ["a pause", { paused: true }, [shelved]],
  ["two parts", { paused: false, states: ["error"] }, [failed]],
  [
    "need of attention, which a switch that is deliberately out of service has not",
    { needsAttention: true },
    [failed, overdue],
  ],
])("listing by %s", async ([, filter, wanted]) => {
  expect((await Array.fromAsync(listSwitches(api, filter))).map(({ id }) => id)).toEqual(idsOf(wanted));
});

test("pages come in order of id, and a full last page has no token", async () => {
  const first = await list({ pageSize: 3 });
  const second = await list({ pageSize: 3, pageToken: first.nextPageToken });
  expect([...first.switches, ...second.switches].map(({ id }) => id)).toEqual(idsOf(everyone));
  expect(second.nextPageToken).toBe("");
});

test("the site's status counts the same switches", async () => {
  expect(await api.switches.getSiteStatus({})).toMatchObject({
    sitename: "lab",
    backend: "rms",
    expectedSwitches: 7,
    missingSwitches: 1,
    switches: 6,
    states: { ready: 2, error: 2, initializing: 2 },
    phases: { Running: 2, Failed: 2, Pending: 2 },
    usable: 2,
    paused: 1,
    needsAttention: 2,
  });
});

describe("bad requests", () => {
  const filtering = (filter: object) => () => list({ filter });
  const asking = (action: Action, options: object) => () => site.ask(ready, action, options);
  const listing = (request: object) => () => api.operations.listOperations(ListOperationsRequest.create(request));
  const waitingFor = (seconds: bigint) => () =>
    api.operations.waitOperation({ id: randomUUID(), timeout: { seconds, nanos: 0 } });

  test.for<[string, () => Promise<unknown>]>([
    ["switch: is required", () => site.explain(" ")],
    ["switch: is longer than 1024 bytes", () => site.explain("x".repeat(1025))],
    ["filter.switches.1.: is required", filtering({ switches: [ready.id, ""] })],
    ["filter.switches: has more than 100000 entries", filtering({ switches: Array(100_001).fill("x") })],
    ["filter.states: .broken. is not one of created", filtering({ states: ["broken"] })],
    ["filter.phases: .Ready. is not one of Pending", filtering({ phases: ["Ready"] })],
    ["filter.label_selector: .=a. is not", filtering({ labelSelector: "=a" })],
    ["page_token: is not a token", () => list({ pageToken: "junk" })],
    ["filter: is required", () => api.switches.resumeSwitches({ dryRun: false })],
    ["filter: must name switches", asking(Action.POWER_OFF, { filter: { states: ["ready"], labelSelector: " " } })],
    ["action: is required", asking(Action.UNSPECIFIED, {})],
    ["action: a power cycle can only be direct", asking(Action.POWER_CYCLE, {})],
    ["domain_name: is only for a direct certificate", asking(Action.CERTIFICATE, { domainName: "site-b" })],
    ["reason: is required", () => api.switches.pauseSwitch({ switch: ready.id, reason: " " })],
    [
      "reason: is longer than 1024 bytes",
      () => api.switches.pauseSwitch({ switch: ready.id, reason: "é".repeat(513) }),
    ],
    ["id: .7. is not a UUID", () => site.operation({ id: "7" })],
    ["ids: has 1001 entries", listing({ ids: Array(1001).fill(randomUUID()) })],
    [
      "page_token: is not a token that this method",
      async () => listing({ pageToken: (await list({ pageSize: 1 })).nextPageToken })(),
    ],
    ["timeout: must be from 0", waitingFor(-1n)],
    ["timeout: must be from 0 to 300 s", waitingFor(301n)],
  ])("%s", async ([text, send]) => {
    await expect(send()).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, `^${text}`));
  });

  test("what does not exist is NOT_FOUND, and one such name keeps a request from every switch", async () => {
    for (const send of [
      asking(Action.POWER_OFF, { filter: site.filter(ready, { id: "nobody" }) }),
      () => site.explain("nobody"),
      () => site.history({ id: deriveSwitchId("NO-SUCH-TRAY", "NVIDIA") }),
      () => site.operationsOf("nobody"),
      () => site.cancel({ id: randomUUID() }),
      () => watchSwitches(api, { switches: ["nobody"] }).next(),
    ]) {
      await expect(send()).rejects.toMatchObject({ code: status.NOT_FOUND });
    }
    expect(await api.switches.getSiteStatus({})).toMatchObject({ paused: 1, openOperations: 0 });
  });
});

describe("watching", () => {
  /** The other tests count the site's switches, expected ones included. */
  const remove = ({ id }: { id: string }) =>
    api.switches.deleteSwitch({ switch: id, force: false, deleteExpected: true });

  /** Gives what a watcher knows, as a state for each id, from when its first listing is complete. */
  async function watch(filter: Partial<SwitchFilter>) {
    const known = new Map<string, Switch>();
    const synced = Promise.withResolvers<void>();
    const stop = new AbortController();
    const reading = (async () => {
      for await (const message of watchSwitches(api, filter, stop.signal)) {
        for (const one of message.switches) known.set(one.id, one);
        for (const id of message.removedIds) known.delete(id);
        if (message.synced) synced.resolve();
      }
    })();
    onTestFinished(() => {
      stop.abort();
      return reading;
    });
    await Promise.race([synced.promise, reading]);
    return known;
  }

  test("a watch lists what matches, then follows switches as they come, change, stop matching and go", async () => {
    const [errors, all, nothing] = await Promise.all([
      watch({ states: ["error"] }),
      watch({}),
      watch({ rackId: "empty" }),
    ]);
    expect([...errors.keys()]).toEqual(idsOf([failed, shelved]));
    expect([...all.keys()]).toEqual(idsOf(everyone));

    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    await eventually(async () => errors.get(one.id), { state: "Error" });
    await site.pause(one);
    await eventually(async () => errors.get(one.id), { pause: { reason: "recabling" } });
    await site.unpause(one);
    await site.resume(one);
    await eventually(async () => [errors.has(one.id), all.get(one.id)?.state], [false, "Ready"]);
    await remove(one);
    await eventually(async () => all.has(one.id), false);
    expect(nothing.size).toBe(0);
  });

  test("a watch and a list agree on every part of a filter", async () => {
    const selectors = ["row", "!row", "row=a", "row!=a", "constructor", "!constructor"];
    const filters = [
      { rackId: "empty" },
      { phases: ["Failed"] },
      { paused: true },
      { paused: false },
      { needsAttention: true },
      ...selectors.map((labelSelector) => ({ labelSelector })),
    ];
    const watched = await Promise.all(filters.map(watch));
    const agree = async () => {
      const listed = await Promise.all(filters.map((filter) => Array.fromAsync(listSwitches(api, filter))));
      expect(watched.map((known) => [...known.keys()].sort())).toEqual(listed.map(idsOf));
    };
    await agree();
    // A change is offered to every watch, and the database is not asked which filters it fits.
    for (const change of [site.pause, site.unpause]) {
      await change(ready);
      await vi.waitFor(agree, 10_000);
    }
  });

  test("NATS is down for a moment: a request is still carried out, and the watch misses nothing", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    const known = await watch({ switches: [one.name] });
    const [, { operation }] = await Promise.all([site.servers.restartNats(), site.resume(one)]);
    await site.succeeds(operation);
    await eventually(async () => [...known.values()], [{ id: one.id, usable: true }]);
    await remove(one);
    await eventually(async () => known.size, 0);
  });
});
