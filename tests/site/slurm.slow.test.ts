// The two examples for Slurm, against a whole site. Small scripts stand in for scontrol, squeue and sinfo.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listHolds } from "@signalbox/client";
import { MaintenanceAction, TakeHoldsRequest } from "@signalbox/proto/api";
import { JobKind } from "@signalbox/simulator";
import { inTransaction, requestDrain } from "@signalbox/store";
import { builtCli } from "@signalbox/testing/site";
import { expect, onTestFinished, test } from "vitest";
import { quoted } from "../cli/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { FIRMWARE, has, manifestOf, operateRacks } from "./racks.fixture.ts";

const ROOT = join(import.meta.dirname, "../..");
const site = await operateRacks();

/** Each node is a file that holds its reason, as sinfo prints it. */
const COMMANDS = {
  signalbox: `exec ${quoted(process.execPath)} ${quoted(builtCli())} "$@"`,
  squeue: "cat jobs",
  sinfo: 'for node in nodes/*; do echo "$(basename "$node") $(cat "$node")"; done',
  scontrol: `
    if [ "$1" = show ]; then echo "$3" | tr , '\\n'; exit; fi
    reason=$(echo "$4" | cut -d= -f2)
    for node in $(echo "$2" | cut -d= -f2 | tr , ' '); do echo "\${reason:-none}" > "nodes/$node"; done`,
};

/** A cluster with the nodes a1 and a2 in one new rack, b1 in another, and cpu in none. */
async function newCluster() {
  const [a, b] = await Promise.all([site.ingestedRack(), site.ingestedRack()]);
  const dir = join(site.servers.dir, a.id);
  mkdirSync(join(dir, "nodes"), { recursive: true });
  const write = (name: string, text: string) => writeFileSync(join(dir, name), text, { mode: 0o755 });
  for (const [name, body] of Object.entries(COMMANDS)) write(name, `#!/bin/sh\ncd ${quoted(dir)}\n${body}\n`);
  for (const node of ["a1", "a2", "b1", "cpu"]) write(`nodes/${node}`, "none\n");
  write("signalbox-racks", `# nodes\r\na1 ${a.id}\r\na2\t${a.id}\r\n\r\nb1 ${b.id}\r\ncpu -\r\n`);
  const PATH = `${dir}:/usr/bin:/bin`;
  const settings = { PATH, SIGNALBOX_API: site.address, SIGNALBOX_REQUESTER: "slurm", SLURM_CLUSTER_NAME: a.id };
  const lines = Object.entries({ ...settings, LOCK_FILE: join(dir, "lock"), LOG_FILE: join(dir, "log") }).map(
    ([k, v]) => `${k}=${quoted(v)}\n`,
  );
  write("signalbox.env", lines.join(""));
  copyFileSync(join(ROOT, "deploy/slurm/signalbox-holds"), join(dir, "signalbox-holds"));

  const script = (args: string[], env = {}) =>
    new Promise((resolve) => {
      execFile(join(dir, "signalbox-holds"), args, { env }, (error) =>
        resolve({ ok: !error, log: readFileSync(join(dir, "log"), "utf8") }),
      );
    });
  const hook = (context: string) => (job: number, nodes: string) =>
    script([], {
      SLURM_SCRIPT_CONTEXT: context,
      SLURM_JOB_ID: String(job),
      SLURM_JOB_USER: "ada",
      SLURM_JOB_NODELIST: nodes,
    });
  /** The ids of the jobs that hold each rack. */
  const jobsOn = async ({ id }) =>
    (await Array.fromAsync(listHolds(site.api, [id]))).flatMap(({ holds }) =>
      holds.map(({ holder }) => holder.replace(`slurm-${a.id}-`, "")),
    );
  return {
    ...{ a, b, dir, write, settings },
    prolog: hook("prolog_slurmctld"),
    epilog: hook("epilog_slurmctld"),
    sync: () => script(["sync"]),
    held: async () => [await jobsOn(a), await jobsOn(b)],
  };
}

const OK = { ok: true };

test("X43 Slurm's prolog holds all of a job's racks or fails, and its epilog releases that job's alone", async () => {
  const { b, prolog, epilog, held } = await newCluster();
  expect(await prolog(1, "a1,a2,b1")).toMatchObject(OK);
  expect(await prolog(2, "a2")).toMatchObject(OK);
  expect(await prolog(3, "cpu")).toMatchObject(OK);
  expect(await prolog(4, "a1,new")).toEqual({ ok: false, log: has("the node new has no rack") });
  expect(await held()).toEqual([["1", "2"], ["1"]]);
  expect(await epilog(1, "a1,a2,b1")).toMatchObject(OK);

  await site.pause(b.switches[0]);
  await site.ask(b.switches[0], MaintenanceAction.RESTART);
  expect(await prolog(5, "a1,b1")).toEqual({ ok: false, log: has("cannot be held") });
  expect(await held()).toEqual([["2"], []]);
});

test("X43 no Slurm job starts while Signalbox is down, and a sync mends a lost epilog and a lost hold", async () => {
  const { a, dir, write, prolog, epilog, sync, held } = await newCluster();
  await prolog(1, "a1");
  await site.api.holds.takeHolds(TakeHoldsRequest.create({ rackIds: [a.id], holder: "42", reason: "not Slurm's" }));
  await site.stopService("component-manager");
  expect([await prolog(2, "b1"), await epilog(1, "a1")]).toMatchObject([{ ok: false }, { ok: false }]);
  await site.startService("component-manager", { listen: site.address });
  await eventually(held, [["1", "42"], []]);

  // A job that is running gets its hold back on a rack that is waited for, where no new job starts.
  await inTransaction(site.servers.db, (tx) =>
    requestDrain(tx, { kind: "rollout", id: a.id, requester: "ada" }, [a.id]),
  );
  expect(await prolog(6, "a1")).toEqual({ ok: false, log: has("to be drained") });
  write("jobs", "3 R ada a1,b1\n4 CF ada a2\n5 R ada cpu\n");
  expect(await sync()).toMatchObject(OK);
  expect(await held()).toEqual([["42", "3"], ["3"]]);
  // Without this file squeue fails, which must not be taken for an empty queue.
  rmSync(join(dir, "jobs"));
  expect(await sync()).toMatchObject({ ok: false });
  expect(await held()).toEqual([["42", "3"], ["3"]]);
  write("jobs", "");
  expect(await sync()).toMatchObject(OK);
  expect(await held()).toEqual([["42"], []]);
});

test("X43 the drain example drains on DrainRequested, and after its own restart resumes only its own nodes", async () => {
  const { a, b, dir, write, settings } = await newCluster();
  function startExample() {
    const args = [join(ROOT, "packages/client/examples/drain-racks.ts"), join(dir, "signalbox-racks"), "0.1"];
    const child = spawn(process.execPath, args, { env: settings, stdio: "ignore" });
    const closed = once(child, "close");
    const kill = async () => void (child.kill("SIGKILL") && (await closed));
    onTestFinished(kill);
    return kill;
  }
  const reasons = async () => ["a1", "a2", "b1"].map((node) => readFileSync(join(dir, "nodes", node), "utf8").trim());
  const waitFor = (...rackIds: string[]) =>
    inTransaction(site.servers.db, (tx) => requestDrain(tx, { kind: "rollout", id: "r", requester: "ada" }, rackIds));
  const OURS = has("signalbox");

  write("nodes/a2", "bad GPU\n");
  const kill = startExample();
  await waitFor(a.id, b.id);
  await eventually(reasons, [OURS, "bad GPU", OURS]);
  await kill();

  await site.holdJobs(a.switches[0], JobKind.FIRMWARE);
  await site.start(a, { manifest: manifestOf("3"), activities: [FIRMWARE] });
  await waitFor();
  startExample();
  await eventually(reasons, [OURS, "bad GPU", "none"]);
  await site.cure(a.switches[0]);
  await eventually(reasons, ["none", "bad GPU", "none"]);
});
