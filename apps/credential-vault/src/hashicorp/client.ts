// HashiCorp Vault's HTTP API, with a token that is kept alive.
import { watchServers, watchTls } from "@signalbox/certificates";
import { errorMessage, foreignText } from "@signalbox/model";
import { buildConnector, Pool } from "undici";
import type { Connection } from "./connection.ts";

const CONNECTIONS = 16;
/** Callers wait longer than this on the bus, so they get the cause of a failure and not a timeout of their own. */
const TIMEOUT_MS = 4000;
const MAX_REPLY_BYTES = 32 * 2 ** 20;
/** A path that the policy denies also gives 403, and must not cause a login for each request. */
const MIN_LOGIN_INTERVAL_MS = 1000;

type Method = "GET" | "POST" | "DELETE";

export interface Reply<Data = unknown> {
  status: number;
  data?: Data;
  auth?: { client_token: string; lease_duration: number; renewable: boolean };
  errors?: string[];
}

interface Token {
  value: string;
  obtainedAt: number;
  renewable: boolean;
  /** The token is renewed half way through its lease. */
  refreshAt: number;
}

export interface Client {
  /** Resolves with any HTTP status, and rejects only if there is no usable answer. */
  call<Data>(method: Method, path: string, body?: object): Promise<Reply<Data>>;
  /** Logs in if there is no token yet, and renews or replaces one that is half spent. */
  keepAlive(): Promise<void>;
  close(): Promise<void>;
}

export class Refused extends Error {
  readonly status: number;

  constructor(what: string, { status, errors = [] }: Reply, hint?: string) {
    const reason = foreignText(errors.join("; ").replace(/\s+/g, " ")).trim() || "no reason given";
    super(`HashiCorp Vault answered ${status} to ${what}: ${reason}${hint ? `; ${hint}` : ""}`);
    this.status = status;
  }
}

export const encodePath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

function secretsIn(body: unknown): string[] {
  if (typeof body !== "object" || body === null) return [];
  return Object.entries(body).flatMap(([key, value]) =>
    key === "password" || key === "jwt" ? value : secretsIn(value),
  );
}

function leased(value: string, seconds: number, renewable: boolean): Token {
  const now = performance.now();
  return { value, renewable, obtainedAt: now, refreshAt: seconds > 0 ? now + seconds * 500 : Number.POSITIVE_INFINITY };
}

export function createClient({ origin, namespace, caFile, login }: Connection): Client {
  const watching = new DisposableStack();
  const tls = watching.use(watchTls("vault", { ca: caFile }));
  const { protocol, host } = new URL(origin);
  if (protocol === "https:") watching.use(watchServers("vault", [{ protocol: "https", address: host }], tls));
  const pool = new Pool(origin, {
    connections: CONNECTIONS,
    allowH2: false,
    connect: (options, done) => buildConnector({ ca: tls.pem.ca, allowH2: false, timeout: TIMEOUT_MS })(options, done),
    maxResponseSize: MAX_REPLY_BYTES,
  });
  let token: Token | undefined;
  let loggingIn: Promise<Token> | undefined;

  async function send<Data>(method: Method, path: string, value?: string, body?: object): Promise<Reply<Data>> {
    try {
      const response = await pool.request({
        method,
        path: `/v1/${path}`,
        headers: { "x-vault-token": value, "x-vault-namespace": namespace },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await response.body.text();
      const reply: Reply<Data> = { ...(text && JSON.parse(text)), status: response.statusCode };
      // Vault, or a proxy before it, may quote the request.
      const sent = [value ?? [], secretsIn(body)].flat();
      return { ...reply, errors: reply.errors?.map((words) => foreignText(String(words), sent)) };
    } catch (error) {
      // The parser's message quotes the reply, which can hold a secret.
      const cause = error instanceof SyntaxError ? "the reply is not JSON" : errorMessage(error);
      throw new Error(tls.explain(`HashiCorp Vault at ${origin} cannot be reached: ${cause}`));
    }
  }

  async function obtainToken(): Promise<Token> {
    if (login.kind === "kubernetes") {
      const body = { role: login.role, jwt: await login.jwt() };
      const reply = await send("POST", `auth/${encodePath(login.mount)}/login`, undefined, body);
      if (!reply.auth) throw new Refused(`the Kubernetes login as ${login.role}`, reply);
      return leased(reply.auth.client_token, reply.auth.lease_duration, reply.auth.renewable);
    }
    const value = await login.token();
    const reply = await send<{ ttl: number; renewable: boolean }>("GET", "auth/token/lookup-self", value);
    // A token without the default policy may not look itself up, and can still be good for secrets.
    if (reply.status === 403) return leased(value, 0, false);
    if (!reply.data) throw new Refused("the look-up of its token", reply);
    return leased(value, reply.data.ttl, reply.data.renewable);
  }

  async function logIn(): Promise<Token> {
    loggingIn ??= obtainToken().finally(() => {
      loggingIn = undefined;
    });
    token = await loggingIn;
    return token;
  }

  return {
    async call<Data>(method: Method, path: string, body?: object): Promise<Reply<Data>> {
      const used = token ?? (await logIn());
      const reply = await send<Data>(method, path, used.value, body);
      if (reply.status !== 403 || performance.now() - used.obtainedAt < MIN_LOGIN_INTERVAL_MS) return reply;
      const fresh = token && token !== used ? token : await logIn();
      return send(method, path, fresh.value, body);
    },
    async keepAlive() {
      const held = token;
      if (held && performance.now() < held.refreshAt) return;
      const auth = held?.renewable ? (await send("POST", "auth/token/renew-self", held.value, {})).auth : undefined;
      // Renewals get shorter as the token nears its greatest age.
      if (held && auth && auth.lease_duration > 1) token = leased(held.value, auth.lease_duration, auth.renewable);
      else await logIn();
    },
    close() {
      watching.dispose();
      return pool.close();
    },
  };
}
