// How a healthy BMC answers one request.
import type { IncomingHttpHeaders } from "node:http";
import { crc32 } from "node:zlib";
import { FaultKind } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import type { Session } from "./account.ts";
import { changeLockout, changePassword } from "./account-service.ts";
import { ACTIONS, readTaskMonitor, runAction } from "./actions.ts";
import { COLLECT_DUMP, collectDump, LOG_SERVICES, readLog } from "./dumps.ts";
import { failure, message, NOT_ALLOWED, notFound, type Reply, SUCCESS, UNAUTHORIZED } from "./replies.ts";
import {
  ACCOUNT_SERVICE,
  ACCOUNTS,
  cannotRead,
  type Resource,
  ROOT,
  readResource,
  SESSIONS,
  TASKS,
} from "./resources.ts";

export interface Exchange {
  world: World;
  tray: Tray;
  /** The name by which the request is counted and a fault selects it. */
  rpc: string;
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  text: string;
}

const TASK_MONITOR = new RegExp(`^${TASKS}/([^/]+)/Monitor$`);
const CHANGE_PASSWORD = "The password must be changed before this account can be used.";

const accountPath = (tray: Tray): string => `${ACCOUNTS}/${tray.bmc.username}`;
const etag = (resource: object): string => `"${crc32(JSON.stringify(resource)).toString(16)}"`;

export function answer(exchange: Exchange): Reply | "cut" {
  const { world, tray, method, path, headers } = exchange;
  if ((headers["odata-version"] ?? "4.0") !== "4.0") return failure(412, "HeaderInvalid", "OData-Version must be 4.0.");
  if (method === "GET" && path === "/redfish") return { status: 200, body: { v1: `${ROOT}/` } };
  if (method === "GET" && path === ROOT) return read(exchange, path);
  if (method === "POST" && path === SESSIONS) return withBody(exchange, (body) => logIn(exchange, body));

  const caller = authenticate(exchange);
  if (!caller || stray401(exchange)) {
    return headers.accept?.includes("text/html") ? { status: 307, headers: { Location: "/#/login" } } : UNAUTHORIZED;
  }
  const session = caller === "basic" ? undefined : caller;

  if (path === accountPath(tray) && method === "PATCH") {
    return patch(exchange, (body) => changePassword(world, tray, body, headers.authorization, session));
  }
  if (path === accountPath(tray) && method === "GET") return read(exchange, path);
  if (method === "DELETE" && path.startsWith(`${SESSIONS}/`) && readResource(path, tray, world)) {
    tray.bmc.endSessions(({ id }) => path === `${SESSIONS}/${id}`);
    return SUCCESS;
  }
  if (tray.bmc.passwordChangeRequired)
    return failure(403, "PasswordChangeRequired", CHANGE_PASSWORD, accountPath(tray));

  if (method === "PATCH" && path === ACCOUNT_SERVICE) return patch(exchange, (body) => changeLockout(tray, body));
  if (method === "POST" && path === COLLECT_DUMP) return withBody(exchange, (body) => collectDump(world, tray, body));
  if (method === "GET" && path.startsWith(LOG_SERVICES)) return readLog(tray, path, headers.accept);
  const action = ACTIONS.get(path);
  if (action)
    return method === "POST" ? withBody(exchange, (body) => runAction(world, tray, action, body)) : NOT_ALLOWED;
  if (method !== "GET") return readResource(path, tray, world) ? NOT_ALLOWED : notFound(path);
  const taskId = TASK_MONITOR.exec(path)?.[1];
  return taskId ? readTaskMonitor(world, tray, taskId) : read(exchange, path);
}

function stray401({ world, tray, rpc }: Exchange): boolean {
  return world.faults.strike(FaultKind.BMC_STRAY_401, { trays: [tray], rpc }) !== undefined;
}

function authenticate({ world: { clock }, tray: { bmc }, headers }: Exchange): Session | "basic" | undefined {
  const token = headers["x-auth-token"];
  if (typeof token === "string") return bmc.resumeSession(token, clock.now);
  const encoded = /^Basic (.+)$/i.exec(headers.authorization ?? "")?.[1];
  if (!encoded) return undefined;
  const [username = "", ...password] = Buffer.from(encoded, "base64").toString().split(":");
  return bmc.logIn({ username, password: password.join(":") }, clock.now) ? "basic" : undefined;
}

function withBody<T>({ headers, text }: Exchange, use: (body: Record<string, unknown>) => T): T | Reply {
  if (!headers["content-type"]?.startsWith("application/json")) {
    return failure(415, "HeaderInvalid", "Content-Type must be application/json.", "Content-Type");
  }
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    return failure(400, "MalformedJSON", "The request body is not JSON.");
  }
  return body instanceof Object
    ? use(body as Record<string, unknown>)
    : failure(400, "UnrecognizedRequestBody", "The request body is not an object.");
}

function logIn(exchange: Exchange, { UserName, Password }: Record<string, unknown>): Reply {
  const { world, tray, headers } = exchange;
  if (typeof UserName !== "string" || typeof Password !== "string") {
    return failure(400, "PropertyMissing", "UserName and Password are required.");
  }
  if (!tray.bmc.logIn({ username: UserName, password: Password }, world.clock.now) || stray401(exchange)) {
    return failure(401, "ResourceAtUriUnauthorized", "Invalid user name or password.", SESSIONS);
  }
  const { id, token } = tray.bmc.startSession(world.clock.now);
  const Location = `${SESSIONS}/${id}`;
  const body = { ...readResource(Location, tray, world) };
  if (tray.bmc.passwordChangeRequired) {
    body["@Message.ExtendedInfo"] = [message("PasswordChangeRequired", CHANGE_PASSWORD, accountPath(tray))];
  }
  return {
    status: 201,
    headers: headers["x-requested-with"]
      ? { Location, "Set-Cookie": `SESSION=${token}; Secure; HttpOnly` }
      : { Location, "X-Auth-Token": token },
    body,
  };
}

function patch(exchange: Exchange, apply: (body: Record<string, unknown>) => Reply): Reply | "cut" {
  const { world, tray, path, headers, rpc } = exchange;
  const expected = headers["if-match"] ?? "*";
  if (expected !== "*" && expected !== etag(readResource(path, tray, world) ?? {})) {
    return failure(412, "PreconditionFailed", "The ETag does not match.");
  }
  const reply = withBody(exchange, apply);
  return world.faults.strike(FaultKind.BMC_REPLY_CUT, { trays: [tray], rpc }) ? "cut" : reply;
}

function read(exchange: Exchange, path: string): Reply {
  const { world, tray, query, rpc } = exchange;
  if (query.has("$expand") || query.has("$filter")) {
    return failure(501, "QueryNotSupported", "$expand and $filter are not supported.");
  }
  if (cannotRead(path, tray)) return failure(500, "InternalError", "The request failed because of an internal error.");
  let body = readResource(path, tray, world);
  if (!body) return notFound(path);

  const members = body.Members as Resource[] | undefined;
  if (members?.length === 1 && query.has("only")) return read(exchange, String(members[0]?.["@odata.id"]));
  if (members && world.faults.strike(FaultKind.BMC_ENDLESS_PAGES, { trays: [tray], rpc })) {
    body["Members@odata.nextLink"] = `${path}?$skip=${Number(query.get("$skip")) + 1}`;
  }
  const selected = query.get("$select")?.split(",");
  if (selected) {
    body = Object.fromEntries(Object.entries(body).filter(([key]) => key.startsWith("@") || selected.includes(key)));
  }
  return { status: 200, headers: { ETag: etag(body) }, body };
}
