// A logged-in view of one BMC, for one call. Basic comes first, since it leaves nothing to clean up. A 401 is followed
// by one session login, which gets past both a stray refusal and a BMC that has Basic switched off.
import type { Login } from "@signalbox/proto/internal";
import { BmcError, badAnswer, NoReply } from "../failure.ts";
import { type Call, type Channel, ROOT } from "./channel.ts";
import { linkAt, type Resource } from "./json.ts";
import { describe, failureOf, findMessage, isSuccess, resourceOf } from "./replies.ts";
import type { Reply } from "./transport.ts";

const NO_SESSION_SERVICE = [404, 405, 501];
const LOGOUT_TIMEOUT_MS = 2_000;

/** How many refusals this client may cause, and the way to log in first. */
export interface LoginBudget {
  tries: number;
  first: "basic" | "session" | "sessionOnly";
}

interface Session {
  token: string;
  link: string | undefined;
}

export class LoginRefused extends BmcError {
  constructor() {
    super("LOGIN_REFUSED", "the BMC refused the login");
  }
}

export async function readRoot(channel: Channel): Promise<Resource> {
  return resourceOf(`GET ${ROOT}`, await channel({ method: "GET", link: ROOT }));
}

export class RedfishClient {
  /** Whether the BMC has accepted this client's login. */
  accepted = false;
  /** The number of refusals since the BMC last accepted the login. */
  refusals = 0;
  /** Whatever a BMC might echo that must not be passed on. */
  readonly secrets: string[];
  readonly #channel: Channel;
  readonly #login: Login;
  readonly #budget: LoginBudget;
  readonly #basic: string;
  #root: Promise<Resource> | undefined;
  #session: Session | undefined;
  /** The newest attempt to log in. Requests that are refused together share the next one. */
  #attempt: Promise<void> | undefined;
  /** Why the last session login failed, where that had nothing to do with the password. */
  #noSession: BmcError | undefined;
  /** Whether a refusal was of a way to log in that the BMC is known to offer. */
  #isRefusalCertain = false;

  constructor(channel: Channel, login: Login, budget: LoginBudget) {
    this.#channel = channel;
    this.#login = login;
    this.#budget = budget;
    this.#basic = Buffer.from(`${login.username}:${login.password}`).toString("base64");
    this.secrets = [this.#basic, login.password];
  }

  get username(): string {
    return this.#login.username;
  }

  /** A 401 to Basic may only mean that Basic is switched off. If no session was to be had, that stays open. */
  get isPasswordRefused(): boolean {
    return this.#isRefusalCertain || !this.#noSession;
  }

  /** Read without the login, so that what is not a Redfish service is never sent one. */
  root(): Promise<Resource> {
    this.#root ??= readRoot(this.#channel);
    return this.#root;
  }

  async get(link: string): Promise<Resource> {
    return resourceOf(`GET ${link}`, await this.send({ method: "GET", link }));
  }

  /** Like `get`, but returns undefined for a resource that the BMC lacks. */
  async find(link: string | undefined): Promise<Resource | undefined> {
    if (link === undefined) return undefined;
    const reply = await this.send({ method: "GET", link });
    return reply.status === 404 ? undefined : resourceOf(`GET ${link}`, reply);
  }

  /** A request that gets 401 was not carried out, so even an action is sent again. */
  async send(call: Call): Promise<Reply> {
    this.#attempt ??= this.#budget.first === "basic" ? Promise.resolve() : this.#logIn();
    for (let repeats = 0; ; repeats++) {
      const attempt: Promise<void> = this.#attempt;
      await attempt;
      const withToken = this.#session !== undefined;
      const reply = await this.sendAsIs(call);
      if (reply.status !== 401) {
        if (isSuccess(reply) || findMessage(reply, "PasswordChangeRequired")) this.#noteAccepted();
        return reply;
      }
      // A session that has ended says nothing about the password.
      if (!withToken) this.#noteRefused(/\bbasic\b/i.test(reply.headers["www-authenticate"] ?? ""));
      if (withToken ? repeats === 2 : repeats > 0 && this.accepted) {
        const refusal = describe(`${call.method} ${call.link}`, reply);
        throw new BmcError("FORBIDDEN", `the login works, but not for everything: ${refusal}`);
      }
      if (repeats === 2) throw this.#refusal();
      if (attempt === this.#attempt) this.#attempt = this.#logIn();
    }
  }

  /**
   * Sends once, without logging in again. A 401 is not counted as a refusal, because a BMC that has just been wiped
   * gives one.
   */
  sendAsIs(call: Call): Promise<Reply> {
    const proof: Call["headers"] = this.#session
      ? { "X-Auth-Token": this.#session.token }
      : { Authorization: `Basic ${this.#basic}` };
    return this.#channel({ ...call, headers: { ...call.headers, ...proof } });
  }

  /** Skips the logout, because a BMC that is being wiped has dropped its sessions and may not answer. */
  abandonSession(): void {
    this.#session = undefined;
  }

  async close(): Promise<void> {
    const link = this.#session?.link;
    if (!link) return;
    // A session that cannot be ended expires by itself.
    await this.sendAsIs({ method: "DELETE", link, signal: AbortSignal.timeout(LOGOUT_TIMEOUT_MS) }).catch(() => {});
  }

  #noteAccepted(): void {
    this.accepted = true;
    this.refusals = 0;
  }

  #noteRefused(isCertain: boolean): void {
    this.refusals++;
    this.#isRefusalCertain ||= isCertain;
  }

  #refusal(): BmcError {
    return (!this.isPasswordRefused && this.#noSession) || new LoginRefused();
  }

  /** Leaves Basic in use when the BMC has no session to give. */
  async #logIn(): Promise<void> {
    if (this.refusals >= (this.accepted ? 2 : this.#budget.tries)) throw this.#refusal();
    await this.close();
    this.#session = undefined;
    const link = linkAt(await this.root(), "Links", "Sessions");
    if (!link) return;
    const body = { UserName: this.#login.username, Password: this.#login.password };
    const reply = await this.#channel({ method: "POST", link, body }).catch((error: unknown) => {
      if (!(error instanceof BmcError)) throw error;
      // It has just answered for its root, so it is not unreachable. And the call that waits has not been carried out.
      const isSilent = error instanceof NoReply && error.kind === "UNREACHABLE";
      this.#noSession =
        error instanceof NoReply ? new BmcError(isSilent ? "SERVER_ERROR" : error.kind, error.message) : error;
      throw this.#noSession;
    });
    if (reply.status === 401) {
      this.#noteRefused(true);
      return this.#logIn();
    }
    if (NO_SESSION_SERVICE.includes(reply.status)) return;
    const token = reply.headers["x-auth-token"];
    if (!isSuccess(reply) || typeof token !== "string") {
      this.#noSession = isSuccess(reply) ? badAnswer("the BMC's session has no token") : failureOf("a login", reply);
      if (this.#budget.first === "sessionOnly") throw this.#noSession;
      return;
    }
    this.secrets.push(token);
    this.#session = { token, link: reply.headers.location };
    this.#noteAccepted();
  }
}
