// The vault's requests, for any backend. Each item is judged by the caller's rights, and recorded before a secret leaves
// or changes, so no access and no refusal goes unrecorded.
import { setTimeout as sleep } from "node:timers/promises";
import type { BusHandlers } from "@signalbox/bus";
import { EMERGENCY_WAIT_MS, foreignText } from "@signalbox/model";
import {
  type Login,
  type Seed,
  SeedOutcome,
  type StoredLogin,
  type VaultServiceService,
} from "@signalbox/proto/internal";
import type { Logger } from "pino";
import type { AccessRecord } from "./accesses.ts";
import { type Backend, Denied, type Stored, Unreadable } from "./backend.ts";
import { isPath, isPrefix, pathProblem } from "./paths.ts";
import { type Ask, refusalOf } from "./rights.ts";

const DEFAULT_PAGE = 1000;

const distinctPaths = (paths: string[]): string[] => [...new Set(paths)].filter(isPath);

/** The items that have no problem. */
const passing = <Item>(items: Item[], problems: string[]): Item[] => items.filter((_, index) => !problems[index]);

const denialIn = (...results: unknown[]): string => results.find((result) => result instanceof Denied)?.message ?? "";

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
): BusHandlers<typeof VaultServiceService> {
  async function read(paths: string[], isEmergency = false): Promise<Map<string, Stored>> {
    const stored = await backend.read(paths, isEmergency);
    return new Map(paths.map((path, index) => [path, stored[index]]));
  }

  /** For each item, why the caller may not, or nothing. */
  async function judge(caller: string, asks: Ask[], wait = (adding: Promise<void>) => adding): Promise<string[]> {
    const refusals = asks.map((ask) => refusalOf(caller, ask) ?? "");
    const refused = asks.filter((_, index) => refusals[index]);
    if (refused[0]) {
      log.error({ audit: true, caller, refused: refused.length }, `refused a request: ${refusals.find(Boolean)}`);
      const paths = refused.map(({ path }) => foreignText(path));
      await wait(record.add(caller, `refused-${refused[0].action}`, paths));
    }
    return refusals;
  }

  async function demand(caller: string, ask: Ask): Promise<void> {
    const [refusal] = await judge(caller, [ask]);
    if (refusal) throw new Error(refusal);
  }

  /** Records the writes that may go ahead, and returns them with the problem of each item. */
  async function admit(
    caller: string,
    action: "write" | "create",
    logins: StoredLogin[],
  ): Promise<{ admitted: Map<string, Login>; problems: string[] }> {
    const refusals = await judge(
      caller,
      logins.map(({ path }) => ({ action, path })),
    );
    const problems = logins.map(
      ({ path, login }, index) => refusals[index] || (login ? (pathProblem(path) ?? "") : "there is no login to write"),
    );
    const admitted = new Map(passing(logins, problems).map(({ path, login }) => [path, login as Login]));
    await record.add(caller, "write", [...admitted.keys()]);
    return { admitted, problems };
  }

  /** A leak cannot wait for a database that takes no writes, so the log stands in for the record (X36). */
  function briefly(adding: Promise<void>): Promise<void> {
    const settled = adding.catch((err: unknown) => log.error({ err }, "cannot record an access"));
    return Promise.race([settled, sleep(EMERGENCY_WAIT_MS, undefined, { ref: false })]);
  }

  return {
    async readLogins({ paths, isEmergency }, caller) {
      const asks = paths.map((path): Ask => ({ action: "read", path }));
      const refusals = await judge(caller, asks, isEmergency ? briefly : undefined);
      const wanted = distinctPaths(passing(paths, refusals));
      if (isEmergency) log.warn({ audit: true, caller, paths: wanted }, "logins are read for an emergency power-off");
      const adding = record.add(caller, "read", wanted);
      const [stored] = await Promise.all([read(wanted, isEmergency), isEmergency ? briefly(adding) : adding]);
      return {
        logins: paths.map((path, index) => {
          const found = stored.get(path);
          if (found instanceof Unreadable) return { path, problem: found.message };
          return { path, login: found, problem: refusals[index] || (pathProblem(path) ?? "") };
        }),
      };
    },

    async writeLogins({ logins }, caller) {
      const { admitted, problems } = await admit(caller, "write", logins);
      const denied = await backend.write(admitted);
      return { problems: logins.map(({ path }, index) => problems[index] || denialIn(denied.get(path))) };
    },

    async createLogins({ logins }, caller) {
      const { admitted, problems } = await admit(caller, "create", logins);
      const created = await backend.create(admitted);
      return {
        paths: [...admitted.keys()].filter((path) => created.get(path) === true),
        problems: logins.map(({ path }, index) => problems[index] || denialIn(created.get(path))),
      };
    },

    async seedLogins({ seeds }, caller) {
      const refusals = await judge(
        caller,
        seeds.map((seed) => ({ ...seed, action: "seed" })),
      );
      const stored = await read(
        distinctPaths(passing(seeds, refusals).flatMap(({ path, sourcePath }) => [path, sourcePath])),
      );
      const problems = seeds.map(
        ({ path, sourcePath }, index) => refusals[index] || denialIn(stored.get(path), stored.get(sourcePath)),
      );
      const copies = new Map<string, Login>();
      const sources: string[] = [];
      const outcomes = seeds.map((seed, index): SeedOutcome => {
        if (problems[index]) return SeedOutcome.UNSPECIFIED;
        const plan = copies.has(seed.path) ? SeedOutcome.PRESENT : planSeed(seed, stored);
        if (typeof plan === "string") return plan;
        copies.set(seed.path, plan);
        sources.push(seed.sourcePath);
        return SeedOutcome.COPIED;
      });
      if (copies.size === 0) return { outcomes, problems };

      await Promise.all([record.add(caller, "read", sources), record.add(caller, "seed", [...copies.keys()])]);
      const created = await backend.create(copies);
      for (const [index, { path }] of seeds.entries()) {
        const result = created.get(path);
        if (problems[index] || result === undefined || result === true) continue;
        // A caller that lost a race finds the path filled.
        outcomes[index] = result === false ? SeedOutcome.PRESENT : SeedOutcome.UNSPECIFIED;
        problems[index] = denialIn(result);
      }
      return { outcomes, problems };
    },

    async deleteLogins({ paths }, caller) {
      const refusals = await judge(
        caller,
        paths.map((path) => ({ action: "delete", path })),
      );
      const doomed = distinctPaths(passing(paths, refusals));
      await record.add(caller, "delete", doomed);
      const denied = await backend.delete(doomed);
      return { problems: paths.map((path, index) => refusals[index] || denialIn(denied.get(path))) };
    },

    async listPaths({ prefix, after, limit }, caller) {
      await demand(caller, { action: "list", path: prefix });
      return {
        paths: isPrefix(prefix) && isPrefix(after) ? await backend.list(prefix, after, limit || DEFAULT_PAGE) : [],
      };
    },

    async listAccesses(request, caller) {
      await demand(caller, { action: "oversee", path: request.pathPrefix });
      return { accesses: isPrefix(request.pathPrefix) ? await record.list(request) : [] };
    },

    async listKeys(_, caller) {
      await demand(caller, { action: "oversee", path: "" });
      return { keys: await backend.keys() };
    },
  };
}
