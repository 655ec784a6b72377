// A PostgreSQL whose lagging standby is promoted again and again, and what is still promised when commits are lost (X35).
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Operation } from "@signalbox/proto/api";
import { startPostgres, startWatchdog, takeStandby } from "@signalbox/servers";
import pg from "pg";
import { heldWorkOperator } from "./failover-operator.ts";
import { type FaultReport, type FaultRun, runFaults } from "./fault-run.ts";
import { FAULTS, type Fault, signal } from "./faults.ts";
import { repeatedCalls, withoutResult } from "./guarantees.ts";
import { unpublishedSurvivors } from "./survivors.ts";

const LAG_MS = { least: 300, most: 3_000 };
const BACKLOG_MS = 500;
/** About one fault in five. */
const WEIGHT = 25;

/** The lock keeps the list complete until the primary is gone. */
async function lastOperations(client: pg.Client): Promise<Operation[]> {
  await client.query("begin; lock table site.operations in share mode");
  const { rows } = await client.query("select id, kind, slot, target, requested_at from site.operations");
  return rows.map(({ id, kind, slot, target, requested_at: requestedAt }) =>
    Operation.create({ id, kind, requestedAt, [slot === "rack" ? "rackId" : "switchId"]: target }),
  );
}

export type FailoverRun = Pick<FaultRun, "seed" | "racks" | "count"> & { isHoldOff?: boolean };

export async function runFailovers({ isHoldOff = false, ...run }: FailoverRun): Promise<FaultReport> {
  await using owned = new AsyncDisposableStack();
  const { path: dir } = owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-failover-")));
  const watchdog = owned.adopt(await startWatchdog(dir), ({ close }) => close());
  const postgres = owned.adopt(await startPostgres(watchdog, { fsync: true }), ({ stop }) => stop());

  // A request whose commit was lost may still have been carried out, once.
  const everAccepted = new Map<string, Operation>();
  const lostFrom = (kept: Operation[]): Operation[] => {
    const ids = new Set(kept.map(({ id }) => id));
    return [...everAccepted.values()].filter(({ id }) => !ids.has(id));
  };
  const operator = heldWorkOperator(lostFrom, isHoldOff);

  const failover: Fault = {
    name: "promote a standby that lags",
    weight: WEIGHT,
    async strike({ running, simulator, random }) {
      // Most requests are carried out at once. This leaves some on the standby that only the primary then acts on.
      const controllers = (await running.describe()).pids["switch-controller"] ?? [];
      for (const pid of controllers) signal(pid, "SIGSTOP");
      const standby = await sleep(BACKLOG_MS)
        .then(() => takeStandby(postgres, watchdog))
        .finally(() => controllers.map((pid) => signal(pid, "SIGCONT")));
      // What the operator does now is lost too.
      await Promise.all([sleep(random.between(LAG_MS.least, LAG_MS.most)), operator.decide(running.client, simulator)]);
      const client = new pg.Client(postgres.url).on("error", () => {});
      await client.connect();
      for (const operation of await lastOperations(client)) everAccepted.set(operation.id, operation);
      await standby.promote().finally(() => client.end());
      return true;
    },
  };

  let site: Parameters<typeof operator.decide> | undefined;
  let lost = 0;
  const report = await runFaults({
    ...run,
    faults: [failover, ...FAULTS.filter(({ name }) => !name.includes("for long"))],
    overrides: { database_url: postgres.url, signalbox: { database: { hold_after_failover: !isHoldOff } } },
    async prepare({ client }, { simulator }) {
      site = [client, simulator];
    },
    before: async () => site && operator.decide(...site),
    losses: {
      recover: operator.recover,
      violations({ snapshot, devices, repairs, histories, readers }) {
        const gone = lostFrom(snapshot.operations);
        lost = gone.length;
        const switches = [...snapshot.switches, ...operator.removed];
        const operations = [...snapshot.operations, ...gone];
        return [
          ...repeatedCalls({ ...snapshot, switches, operations }, devices, repairs),
          ...Object.entries(readers).flatMap(([reader, events]) => unpublishedSurvivors(histories, events, reader)),
          ...withoutResult(snapshot, new Set()),
        ];
      },
    },
  });
  const { done: heldWork } = operator;
  const tally = Object.entries(heldWork).map(([what, times]) => `${what} ${times}`);
  const line = `  ${lost} operations were lost with their commits; held work: ${tally.join(", ") || "none"}`;
  return { ...report, figures: { ...report.figures, lost, heldWork }, lines: report.lines.toSpliced(3, 0, line) };
}
