import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { switchStateLabel } from "@signalbox/model";
import { type RunningSite, runCli, type SimulatedSite, simulatedSite } from "@signalbox/testing/site";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import {
  BRING_UP_ONLY,
  BRING_UP_PATH,
  isAlive,
  jobsOf,
  plainSubscriber,
  SERVICES,
  untilAllIn,
} from "./site.fixture.ts";

let site: SimulatedSite;
let running: RunningSite;

beforeAll(async () => {
  site = await simulatedSite({ racks: 3, jobMs: 100, overrides: BRING_UP_ONLY });
});
// One test ends by killing the site.
beforeEach(async () => {
  if (!running || !isAlive(running.supervisor.pid)) running = await site.up("--replicas", "2");
});
afterAll(() => site?.[Symbol.asyncDispose]());

const probe = async (address, path) => {
  const response = await fetch(`http://${address}${path}`);
  return { status: response.status, text: await response.text() };
};

test("site.json is private, and names two live processes of each service", async () => {
  const { pids, api, database, events } = await running.describe();
  expect((await stat(join(site.data, "site.json"))).mode & 0o777).toBe(0o600);
  for (const name of SERVICES) expect(pids[name].map(isAlive)).toEqual([true, true]);
  for (const name of ["postgres", "nats"]) expect(pids[name].map(isAlive)).toEqual([true]);
  expect([api, database, events.url]).toEqual(Array(3).fill(expect.stringContaining("127.0.0.1:")));
});

test("every replica answers /healthz, /readyz and /metrics", async () => {
  const { metrics } = await running.describe();
  for (const address of SERVICES.flatMap((name) => [metrics[name][0], metrics[name][1]])) {
    expect(await probe(address, "/healthz")).toEqual({ status: 200, text: "ok\n" });
    expect(await probe(address, "/readyz")).toEqual({ status: 200, text: "ok\n" });
    expect((await probe(address, "/metrics")).status).toBe(200);
  }
});

test("without NATS a service is alive but not ready, until the supervisor has started another", async () => {
  const { metrics, pids } = await running.describe();
  const [address] = metrics["switch-controller"];
  process.kill(running.supervisor.pid, "SIGSTOP");
  try {
    process.kill(pids.nats[0], "SIGKILL");
    await expect
      .poll(() => probe(address, "/readyz"))
      .toEqual({ status: 503, text: expect.stringMatching(/^natsUnreachable: NATS is not connected; start NATS/) });
    expect((await probe(address, "/healthz")).status).toBe(200);
  } finally {
    process.kill(running.supervisor.pid, "SIGCONT");
  }
  for (const each of SERVICES.flatMap((name) => metrics[name]))
    await expect.poll(async () => (await probe(each, "/readyz")).status).toBe(200);
  await expect.poll(async () => (await running.describe()).pids.nats).toEqual([expect.not.toBeOneOf(pids.nats)]);
});

test("a second `up` on the same folder is refused, and so is a demo", async () => {
  const before = await running.describe();
  for (const args of [["up", "--config", site.config], ["demo"]]) {
    const { status, stderr } = await site.cli(...args);
    expect(status).toBe(1);
    expect(stderr).toContain(`${site.data} is in use by a running site`);
  }
  expect(await running.describe()).toEqual(before);
});

test("a wrong site file gets one message with the file, the key and the cause, and nothing is created", async () => {
  const good = await readFile(site.config, "utf8");
  const { api, database } = await running.describe();
  const file = join(site.dir, "wrong.toml");
  const before = [...(await readdir(site.dir)), "wrong.toml"].sort();
  for (const [text, cause] of [
    [good.replace('"rms"', '"rsm"'), 'component_manager.nv_switch_backend: "rsm" is not one of'],
    [`sitename = \n${good}`, "line 1: "],
    [good.replace("ca.crt", "absent.crt"), "rms.root_ca_path: cannot read"],
    [`listen = "${api}"\n${good}`, `listen: cannot listen on ${api} (it is in use)`],
    [`database_url = "${database.replace(/:\w+@/, ":hunter2@")}"\n${good}`, "database_url: cannot connect: password"],
  ]) {
    await writeFile(file, text);
    const { status, stdout, stderr } = await runCli(["up", "--config", file, "--data", join(site.dir, "other")]);
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(`${file}: ${cause}`)]);
    expect(stderr).not.toContain("hunter2");
  }
  expect((await readdir(site.dir)).sort()).toEqual(before);
});

/** Each job is sent once, a plain NATS client gets every transition in order, and the passes are counted. */
async function bringUp() {
  await using subscriber = await plainSubscriber(running);
  await site.importRacks();
  for (const each of await untilAllIn(running, ["Ready"], 27)) {
    const events = () => subscriber.events.filter(({ subject }) => subject === `NICO.v1.switch.${each.id}.state`);
    await expect.poll(() => events().map(({ state }) => switchStateLabel(state))).toEqual(BRING_UP_PATH);
    const states = events().map(({ state }) => state);
    expect(events().map(({ previous_state }) => previous_state)).toEqual([null, ...states.slice(0, -1)]);
    expect(events().at(-1)).toMatchObject({ rack_id: each.rackId, phase: "Running", usable: true });
    expect(await jobsOf(site, each)).toEqual({ disableMtls: 1, certificate: 1 });
  }
  const { metrics } = await running.describe();
  const pages = await Promise.all(metrics["switch-controller"].map((address) => probe(address, "/metrics")));
  expect(pages.map(({ text }) => text).join("\n")).toMatch(/^signalbox_passes_total\{.*\} [1-9]/m);
}

/** The log has no password, and no process is left behind. */
async function killSupervisor() {
  const { pids, database, events } = await running.describe();
  const { stdout, stderr } = await running.stop("SIGKILL");
  expect(stdout).toContain('"service":"switch-controller"');
  for (const secret of ["example-bmc-", "example-nvos-", new URL(database).password, events.password]) {
    expect(stdout + stderr).not.toContain(secret);
  }
  await expect.poll(() => Object.values(pids).flat().filter(isAlive)).toEqual([]);
}

test("two replicas bring each switch up once and log no password, and a killed supervisor leaves no process", async () => {
  await bringUp();
  await killSupervisor();
});
