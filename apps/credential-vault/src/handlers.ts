// The vault's requests, for any backend. An access is recorded before a secret leaves or changes, so none goes
// unrecorded.
import { setTimeout as sleep } from "node:timers/promises";
import type { BusService } from "@signalbox/bus";
import { EMERGENCY_WAIT_MS } from "@signalbox/model";
import { type Login, type Seed, SeedOutcome, type VaultServiceService } from "@signalbox/proto/internal";
import type { Logger } from "pino";
import type { AccessRecord } from "./accesses.ts";
import { type Backend, Denied, type Stored, Unreadable } from "./backend.ts";
import { isPath, isPrefix, pathProblem } from "./paths.ts";

const DEFAULT_PAGE = 1000;

const distinctPaths = (paths: string[]): string[] => [...new Set(paths)].filter(isPath);

/** The login to copy, or why there is none. */
function planSeed({ path, sourcePath }: Seed, stored: Map<string, Stored>): Login | SeedOutcome {
  if (stored.get(path)) return SeedOutcome.PRESENT;
  if (!isPath(path) || (sourcePath && !isPath(sourcePath))) return SeedOutcome.BAD_SOURCE;
  const source = stored.get(sourcePath);
  if (!source) return SeedOutcome.NO_SOURCE;
  return source instanceof Unreadable || !source.username || !source.password ? SeedOutcome.BAD_SOURCE : source;
}

export function vaultHandlers(
  backend: Backend,
  record: AccessRecord,
  log: Logger,
): BusService<typeof VaultServiceService> {
  async function read(paths: string[], isEmergency = false): Promise<Map<string, Stored>> {
    const stored = await backend.read(paths, isEmergency);
    return new Map(paths.map((path, index) => [path, stored[index]]));
  }

  /** A leak cannot wait for a database that takes no writes, so the log stands in for the record (X36). */
  async function recordEmergency(caller: string, paths: string[]): Promise<void> {
    log.warn({ audit: true, caller, paths }, "logins are read for an emergency power-off");
    const adding = record
      .add(caller, "read", paths)
      .catch((err: unknown) => log.error({ err }, "cannot record an access"));
    await Promise.race([adding, sleep(EMERGENCY_WAIT_MS, undefined, { ref: false })]);
  }

  return {
    async readLogins({ paths, caller, isEmergency }) {
      const wanted = distinctPaths(paths);
      const recording = isEmergency ? recordEmergency(caller, wanted) : record.add(caller, "read", wanted);
      const [stored] = await Promise.all([read(wanted, isEmergency), recording]);
      return {
        logins: paths.map((path) => {
          const found = stored.get(path);
          if (found instanceof Unreadable) return { path, problem: found.message };
          return { path, login: found, problem: pathProblem(path) ?? "" };
        }),
      };
    },

    async writeLogins({ logins, caller }) {
      const valid = new Map<string, Login>();
      const problems = logins.map(({ path, login }) => {
        if (!login) return "there is no login to write";
        const problem = pathProblem(path);
        if (!problem) valid.set(path, login);
        return problem ?? "";
      });
      await record.add(caller, "write", [...valid.keys()]);
      const denied = await backend.write(valid);
      return { problems: logins.map(({ path }, index) => problems[index] || (denied.get(path)?.message ?? "")) };
    },

    async createLogins({ logins, caller }) {
      const wanted = new Map<string, Login>();
      for (const { path, login } of logins) {
        if (!login || !isPath(path)) throw new Error(pathProblem(path) ?? "there is no login to write");
        wanted.set(path, login);
      }
      await record.add(caller, "write", [...wanted.keys()]);
      return { paths: await backend.create(wanted) };
    },

    async seedLogins({ seeds, caller }) {
      const stored = await read(distinctPaths(seeds.flatMap(({ path, sourcePath }) => [path, sourcePath])));
      for (const found of stored.values()) if (found instanceof Denied) throw found;
      const copies = new Map<string, Login>();
      const sources: string[] = [];
      const outcomes = seeds.map((seed): SeedOutcome => {
        const plan = copies.has(seed.path) ? SeedOutcome.PRESENT : planSeed(seed, stored);
        if (typeof plan === "string") return plan;
        copies.set(seed.path, plan);
        sources.push(seed.sourcePath);
        return SeedOutcome.COPIED;
      });
      if (copies.size === 0) return { outcomes };

      await Promise.all([record.add(caller, "read", sources), record.add(caller, "seed", [...copies.keys()])]);
      const created = new Set(await backend.create(copies));
      const lostRace = (index: number): boolean =>
        outcomes[index] === SeedOutcome.COPIED && !created.has(seeds[index]?.path ?? "");
      return { outcomes: outcomes.map((outcome, index) => (lostRace(index) ? SeedOutcome.PRESENT : outcome)) };
    },

    async deleteLogins({ paths, caller }) {
      const doomed = distinctPaths(paths);
      await record.add(caller, "delete", doomed);
      await backend.delete(doomed);
      return {};
    },

    listPaths: async ({ prefix, after, limit }) => ({
      paths: isPrefix(prefix) && isPrefix(after) ? await backend.list(prefix, after, limit || DEFAULT_PAGE) : [],
    }),
    listAccesses: async (request) => ({ accesses: isPrefix(request.pathPrefix) ? await record.list(request) : [] }),
    listKeys: async () => ({ keys: await backend.keys() }),
  };
}
