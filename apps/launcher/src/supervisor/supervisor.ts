import { open, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Child, type Server, startWatchdog, type Watchdog, writeFileAtomically } from "@signalbox/servers";
import type { ServingMessage } from "@signalbox/service";
import { destination, type Logger, pino } from "pino";
import type { DataFolder } from "./data-folder.ts";
import { type Kept, keepRunning } from "./keep-running.ts";
import { holdOwnBuild } from "./own-build.ts";
import { startServiceProcess } from "./service-process.ts";

const STDOUT = 1;

type Member = Child & Partial<ServingMessage>;

export interface SupervisorOptions {
  folder: DataFolder;
  /** Where the services' logs go. */
  logs: "files" | "stdout";
  /** Ends whatever is starting. */
  signal: AbortSignal;
}

/** Keeps processes running, and site.json true to them. Disposal stops them, the last started first. */
export class Supervisor implements AsyncDisposable {
  readonly folder: DataFolder;
  readonly watchdog: Watchdog;
  readonly log: Logger;
  readonly #options: SupervisorOptions;
  readonly #stops = new AsyncDisposableStack();
  readonly #members = new Map<string, Kept<Member>[]>();
  readonly #siteJson: string;
  #describe: (() => object) | undefined;
  #written = Promise.resolve();

  static async open(options: SupervisorOptions): Promise<Supervisor> {
    const supervisor = new Supervisor(options, await startWatchdog(options.folder.path));
    // A site.json that a killed supervisor left behind names processes that are gone.
    await rm(supervisor.#siteJson, { force: true });
    return supervisor;
  }

  private constructor(options: SupervisorOptions, watchdog: Watchdog) {
    this.#options = options;
    this.folder = options.folder;
    this.watchdog = this.#stops.adopt(watchdog, ({ close }) => close());
    this.#stops.use(holdOwnBuild());
    this.#siteJson = join(this.folder.path, "site.json");
    this.log = pino(
      {
        base: { service: "supervisor", pid: process.pid },
        timestamp: pino.stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
      },
      destination({ dest: this.#logFile("supervisor") ?? STDOUT, mode: 0o600, sync: true }),
    );
  }

  #logFile(name: string): string | undefined {
    return this.#options.logs === "files" ? join(this.folder.path, "logs", `${name}.log`) : undefined;
  }

  #keep(name: string, first: Member, restart: (signal: AbortSignal) => Promise<Member>): Kept<Member> {
    const log = this.log.child({ of: name });
    const kept = keepRunning({ first, restart, log, onChange: () => this.#rewriteSiteJson() });
    this.#members.set(name, [...(this.#members.get(name) ?? []), kept]);
    return kept;
  }

  addServer<Kind extends Server>(name: string, server: Kind): Kind {
    this.#stops.defer(this.#keep(name, server.process, () => server.restart().then(() => server.process)).stop);
    return server;
  }

  /** The step runs before those that were started earlier are stopped. */
  onStop(step: () => Promise<void>): void {
    this.#stops.defer(step);
  }

  /** Starts a process for each name. They start together, and will stop together. */
  async addServices(
    names: string[],
    argsOf: (name: string) => string[],
    environmentOf: (name: string) => Record<string, string> = () => ({}),
  ): Promise<void> {
    const files = this.#stops.use(new AsyncDisposableStack());
    const started: Kept<Member>[] = [];
    this.#stops.defer(async () => void (await Promise.all(started.map(({ stop }) => stop()))));

    const add = async (name: string): Promise<void> => {
      const logFile = this.#logFile(name);
      const output = logFile ? files.use(await open(logFile, "a", 0o600)).fd : STDOUT;
      const start = (signal: AbortSignal): Promise<Member> =>
        startServiceProcess({
          name,
          args: argsOf(name),
          environment: environmentOf(name),
          output,
          watchdog: this.watchdog,
          signal,
        });
      started.push(this.#keep(name, await start(this.#options.signal), start));
    };
    this.#options.signal.throwIfAborted();
    for (const result of await Promise.allSettled(names.map(add)))
      if (result.status === "rejected") throw result.reason;
  }

  /** The processes that are serving now, by name. */
  running(): Record<string, Member[]> {
    return Object.fromEntries(
      [...this.#members].map(([name, all]) => [name, all.flatMap(({ current }) => current ?? [])]),
    );
  }

  pids(): Record<string, number[]> {
    return Object.fromEntries(Object.entries(this.running()).map(([name, all]) => [name, all.map(({ pid }) => pid)]));
  }

  /** Writes site.json now, and again whenever a process comes or goes. */
  async publish(describe: () => object): Promise<void> {
    this.#describe = describe;
    this.#rewriteSiteJson();
    await this.#written;
  }

  /** Writes the list of metrics addresses that Prometheus's file_sd_configs reads. */
  #writeTargets(): Promise<void> {
    const targets = Object.values(this.running()).flatMap((all) =>
      all.flatMap(({ addresses }) => addresses?.metrics ?? []),
    );
    return writeFileAtomically(join(this.folder.path, "targets.json"), `${JSON.stringify([{ targets }])}\n`, 0o644);
  }

  #rewriteSiteJson(): void {
    this.#written = this.#written
      .then(() => this.#writeTargets())
      .then(
        () => this.#describe && writeFileAtomically(this.#siteJson, `${JSON.stringify(this.#describe(), null, 2)}\n`),
      )
      .catch((error: Error) => this.log.error(`cannot write site.json: ${error.message}`));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stops.disposeAsync();
    await this.#written;
    await rm(this.#siteJson, { force: true });
  }
}
