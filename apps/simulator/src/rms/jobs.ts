// RMS's job table and locks: all that its restart loses. A job does its work on the tray at the moment it ends.
import { randomUUID } from "node:crypto";
import { JobError } from "@signalbox/proto/rms";
import { FaultKind, type JobCounts, JobKind } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import { attempt, TrayError, type World } from "../world.ts";
import { lockKey, type Node, noteWhoGets } from "./nodes.ts";

export type Outcome = { error?: undefined; result?: object } | { error: JobError; message: string; result?: object };
export type Work = () => Outcome;
export type JobState = "queued" | "running" | "completed" | "failed";

/** How each kind is counted, whether it also locks the tray itself, and whether the tray carries on without RMS. */
const KINDS = {
  [JobKind.DISABLE_MTLS]: { counter: "disableMtls", locksTray: false, outlivesRms: false },
  [JobKind.CERTIFICATE]: { counter: "certificate", locksTray: false, outlivesRms: false },
  [JobKind.PASSWORD]: { counter: "password", locksTray: true, outlivesRms: false },
  [JobKind.FACTORY_RESET]: { counter: "factoryReset", locksTray: true, outlivesRms: true },
  [JobKind.FIRMWARE]: { counter: "firmware", locksTray: true, outlivesRms: true },
  [JobKind.IMAGE]: { counter: "image", locksTray: true, outlivesRms: true },
  [JobKind.FABRIC]: { counter: "fabric", locksTray: true, outlivesRms: false },
} satisfies Partial<Record<JobKind, { counter: keyof JobCounts; locksTray: boolean; outlivesRms: boolean }>>;
export type RmsJobKind = keyof typeof KINDS;

/** The share of its duration that a job spends queued. */
const QUEUED_SHARE = 0.1;

export interface Job {
  readonly id: string;
  readonly kind: RmsJobKind;
  readonly createdAt: number;
  readonly parent?: Job;
  readonly children: Job[];
  /** One for a child, the whole rack for a fabric job, none for a parent. */
  readonly nodes: Node[];
  /** The nodes' trays; for a parent, its children's. */
  readonly trays: Tray[];
  newPassword?: string;
  startsAt: number;
  unfinishedChildren: number;
  ended?: Outcome & { at: number };
}

export class Jobs {
  readonly #world: World;
  readonly #records = new Map<string, Job>();
  readonly #active = new Map<Job, Work>();
  /** Oldest first. */
  readonly #finished = new Set<Job>();
  readonly #nodeLocks = new Map<string, Job>();
  readonly #trayLocks = new Map<Tray, Job>();

  constructor(world: World) {
    this.#world = world;
  }

  get size(): number {
    this.#expire();
    return this.#records.size;
  }

  get(id: string): Job | undefined {
    this.#expire();
    return this.#records.get(id);
  }

  state(job: Job): JobState {
    if (job.ended) return job.ended.error ? "failed" : "completed";
    return this.#world.clock.now < job.startsAt ? "queued" : "running";
  }

  /** Says why no job record can be made now, or returns undefined if one can. */
  noRoom(): string | undefined {
    const { faults, settings } = this.#world;
    if (faults.has(FaultKind.RMS_SHUTTING_DOWN)) return "server is shutting down; no new jobs are accepted";
    if (this.size < settings.maxJobRecords) return undefined;
    this.#world.fullTableRefusals++;
    return `job tracker at capacity (${settings.maxJobRecords} jobs)`;
  }

  /** Says why this node cannot take a job of this kind now, or returns undefined if it can. */
  busy(node: Node, kind: RmsJobKind): string | undefined {
    const holder = this.#nodeLocks.get(lockKey(node));
    if (holder && (holder.kind !== JobKind.FABRIC || kind === JobKind.FABRIC)) {
      return `job already in progress for rack ${node.rackId} node ${node.id} (job_id ${holder.id})`;
    }
    // Only a fabric job checks the tray's own lock before it is admitted.
    const owner = holder ?? (kind === JobKind.FABRIC ? node.tray && this.#trayLocks.get(node.tray) : undefined);
    return owner && occupied(`${node.rackId}/${node.id}`, owner);
  }

  createParent(kind: RmsJobKind): Job {
    return this.#record(kind, []);
  }

  /** Call when every child has been added. */
  sealParent(parent: Job): void {
    if (parent.children.length === 0) this.#end(parent, { error: JobError.OTHER, message: "no node was admitted" });
  }

  start(kind: RmsJobKind, nodes: Node[], work: Work, parent?: Job): Job {
    for (const node of nodes) noteWhoGets(this.#world, node, "nvos", kind);
    const job = this.#record(kind, nodes, parent);
    if (parent) {
      parent.children.push(job);
      parent.trays.push(...job.trays);
      parent.unfinishedChildren++;
    }
    for (const node of nodes) this.#nodeLocks.set(lockKey(node), job);
    for (const { record } of job.trays) {
      record.jobsSubmitted[KINDS[kind].counter]++;
      record.lastJobAdmittedAt = process.hrtime.bigint();
      record.lastJobEndReportedAt = 0n;
    }

    const { clock } = this.#world;
    const clash = this.#lockTrays(job);
    if (clash) {
      clock.after(0, () => this.#end(job, { error: JobError.UPDATE_IN_PROGRESS, message: clash }));
      return job;
    }
    const duration = this.#world.duration(kind);
    job.startsAt += duration * QUEUED_SHARE;
    this.#active.set(job, work);
    clock.after(duration, () => this.#finish(job));
    return job;
  }

  restart(): void {
    for (const [job, work] of this.#active) {
      if (KINDS[job.kind].outlivesRms && this.state(job) === "running") attempt(work);
    }
    for (const table of [this.#records, this.#active, this.#finished, this.#nodeLocks, this.#trayLocks]) table.clear();
  }

  #record(kind: RmsJobKind, nodes: Node[], parent?: Job): Job {
    const { now } = this.#world.clock;
    const trays = nodes.flatMap((node) => node.tray ?? []);
    const id = randomUUID();
    const job = { id, kind, createdAt: now, startsAt: now, parent, children: [], nodes, trays, unfinishedChildren: 0 };
    this.#records.set(id, job);
    return job;
  }

  /** Locks the job's trays, or says which other job holds one. */
  #lockTrays(job: Job): string | undefined {
    if (!KINDS[job.kind].locksTray) return undefined;
    for (const tray of job.trays) {
      const owner = this.#trayLocks.get(tray);
      if (owner) return occupied(tray.spec.nvosIp, owner);
      this.#trayLocks.set(tray, job);
    }
    return undefined;
  }

  #finish(job: Job): void {
    const work = this.#active.get(job);
    if (!work) return;
    const { faults } = this.#world;
    const occasion = { trays: job.trays, jobKind: job.kind };
    const stuck = faults.strike(FaultKind.JOB_STUCK, occasion);
    if (stuck) {
      stuck.onClear.push(() => this.#finish(job));
      return;
    }
    const early = faults.strike(FaultKind.JOB_FAILS, occasion);
    const outcome: Outcome = early ? {} : outcomeOf(work);
    const fault = early ?? (outcome.error ? undefined : faults.strike(FaultKind.JOB_FAILS_LATE, occasion));
    const message = (fault?.message || "simulated failure").replaceAll("{passwords}", () => echo(job));
    this.#end(job, fault ? { error: JobError.OTHER, message } : outcome);
  }

  #end(job: Job, outcome: Outcome): void {
    job.ended = { ...outcome, at: this.#world.clock.now };
    this.#active.delete(job);
    this.#finished.add(job);
    for (const node of job.nodes) this.#nodeLocks.delete(lockKey(node));
    for (const tray of job.trays) if (this.#trayLocks.get(tray) === job) this.#trayLocks.delete(tray);
    const { parent } = job;
    if (parent && --parent.unfinishedChildren === 0) this.#end(parent, summarise(parent.children));
  }

  #expire(): void {
    const cutoff = this.#world.clock.now - this.#world.settings.jobExpiryMs;
    for (const job of this.#finished) {
      if (!job.ended || job.ended.at > cutoff) return;
      this.#finished.delete(job);
      this.#records.delete(job.id);
    }
  }
}

const occupied = (scope: string, owner: Job): string => `mutation scope ${scope} is occupied (owner_id ${owner.id})`;

/** Every password of a job's request, in plain text, Base64 and hex. */
function echo({ nodes, newPassword }: Job): string {
  const passwords = [...nodes.flatMap(({ host, bmc }) => [host?.password, bmc?.password]), newPassword];
  return passwords
    .flatMap((one) => (one ? (["utf8", "base64", "hex"] as const).map((form) => Buffer.from(one).toString(form)) : []))
    .join(" ");
}

function outcomeOf(work: Work): Outcome {
  const outcome = attempt(work);
  if (!(outcome instanceof TrayError)) return outcome;
  const error = outcome.reason === "unauthenticated" ? JobError.UNAUTHENTICATED : JobError.CLIENT_ERROR;
  return { error, message: outcome.message };
}

function summarise(children: Job[]): Outcome {
  const failures = children.flatMap(({ id, nodes, ended }) =>
    ended?.error ? [{ job_id: id, node_id: nodes[0]?.id, error: ended.message }] : [],
  );
  if (failures.length === 0) return {};
  const total = children.length;
  return {
    error: JobError.OTHER,
    message: `${failures.length} of ${total} child jobs failed`,
    result: { completed: total - failures.length, failed: failures.length, missing: 0, total, failed_jobs: failures },
  };
}
