// This replica's copy of the API's list of ended sessions, and the logouts that it has yet to get onto that list.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, type RpcFailure, rpcFailure } from "@signalbox/client";
import { errorMessage } from "@signalbox/model";
import type { Logger } from "pino";
import type { Person } from "../contract.ts";
import { foldName } from "../logins.ts";
import type { Ends, Session } from "./standing.ts";

const DEADLINE_MS = 10_000;
/** For how long an API that hangs may hold up a page that can do without it. */
const PATIENCE_MS = 2000;
/** Each try that the API denies is an entry in the audit record, so those are few. */
const RETRY_MS = { failed: 1000, denied: 60_000 };
const NO_ANSWER = "The API has not answered yet.";

export type Logout = Pick<Session, "id" | "name" | "expiresAt">;

export class EndedSessions implements Ends, AsyncDisposable {
  allEndedAt = new Map<string, number>();
  shutOut: string[] = [];
  readonly loggedOut = { has: (id: string): boolean => this.#listed.has(id) || this.#own.has(id) };
  readonly #apiAs: (person: Person) => Client;
  readonly #log: Logger;
  readonly #stopping = new AbortController();
  /** Logouts at this replica, until the list has them. Each resolves to why its latest try failed. */
  readonly #own = new Map<string, { logout: Logout; attempt: Promise<RpcFailure | undefined> }>();
  #listed = new Set<string>();
  #version = "";
  #lastReading: Promise<unknown> = Promise.resolve();
  #nextReading: Promise<number> | undefined;

  constructor(apiAs: (person: Person) => Client, log: Logger) {
    this.#apiAs = apiAs;
    this.#log = log;
  }

  /** Until the list has been read once, any session may be one that has ended. */
  get isKnown(): boolean {
    return this.#version !== "";
  }

  /** Resolves to the API's time, after a reading that began later than this call. Callers share readings. */
  refresh(): Promise<number> {
    if (!this.#nextReading) {
      this.#nextReading = this.#lastReading.then(() => {
        this.#nextReading = undefined;
        return this.#read();
      });
      this.#lastReading = this.#nextReading.catch(() => {});
    }
    return this.#nextReading;
  }

  /** Resolves to nothing when the API fails or is slow. */
  tryRefresh(): Promise<number | undefined> {
    return Promise.race([this.refresh().catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  async #read(): Promise<number> {
    const { sessions } = this.#apiAs({ name: "console", role: "viewer" });
    const request = { knownVersion: this.#version };
    const { version, ended, now, shutOut } = await sessions.listEndedSessions(request, {
      deadline: Date.now() + DEADLINE_MS,
    });
    this.shutOut = shutOut;
    if (version !== this.#version) {
      this.#version = version;
      this.#listed = new Set(ended.map(({ sessionId }) => sessionId));
      // Of several spellings of one name, the latest end counts.
      const whole = ended.filter(({ sessionId }) => !sessionId).sort((a, b) => Number(a.endedAt) - Number(b.endedAt));
      this.allEndedAt = new Map(whole.map(({ name, endedAt }) => [foldName(name), Number(endedAt)]));
      for (const id of this.#own.keys()) if (this.#listed.has(id)) this.#own.delete(id);
    }
    return Number(now);
  }

  /** Ends the session here at once. Resolves to why the API has not recorded that, and then goes on trying. */
  async logOut(logout: Logout): Promise<string | undefined> {
    if (this.#listed.has(logout.id) || logout.expiresAt <= Date.now()) return undefined;
    if (!this.#own.has(logout.id)) void this.#sendUntilRecorded(logout);
    const problem = this.#own.get(logout.id)?.attempt.then((failure) => failure && (failure.message || failure.code));
    return Promise.race([problem, sleep(PATIENCE_MS, NO_ANSWER, { ref: false })]);
  }

  async #sendUntilRecorded(logout: Logout): Promise<void> {
    const { signal } = this.#stopping;
    const own = { logout, attempt: this.#send(logout) };
    this.#own.set(logout.id, own);
    let failure = await own.attempt;
    if (failure) this.#log.warn({ requester: logout.name, cause: failure.message }, "a logout waits for the API");
    while (failure && logout.expiresAt > Date.now()) {
      const pauseMs = failure.code === "PERMISSION_DENIED" ? RETRY_MS.denied : RETRY_MS.failed;
      if (!(await sleep(pauseMs, true, { signal }).catch(() => false))) return;
      // The earlier failure stands until this try has ended, so nobody who asks meanwhile waits for it.
      failure = await this.#send(logout);
      own.attempt = Promise.resolve(failure);
    }
  }

  #send({ id, name, expiresAt }: Logout): Promise<RpcFailure | undefined> {
    const { sessions } = this.#apiAs({ name, role: "viewer" });
    return sessions
      .endSession({ sessionId: id, expiresAt: new Date(expiresAt) }, { deadline: Date.now() + DEADLINE_MS })
      .then(
        () => undefined,
        (error: unknown) => rpcFailure(error) ?? { code: "UNKNOWN", message: errorMessage(error) },
      );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stopping.abort();
    for (const { logout, attempt } of this.#own.values()) {
      if ((await attempt) && logout.expiresAt > Date.now())
        this.#log.warn({ requester: logout.name }, "stopping with a logout that only the person's browser now has");
    }
  }
}
