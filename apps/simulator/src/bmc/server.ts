// One HTTPS server for every tray's BMC. The Host header says which, and faults below Redfish strike here.
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { FaultKind } from "@signalbox/proto/simulator";
import type { Fault } from "../faults.ts";
import type { World } from "../world.ts";
import { PATCHES, patchName } from "./account-service.ts";
import { ACTIONS } from "./actions.ts";
import { answer } from "./redfish.ts";
import { failure, type Reply } from "./replies.ts";
import { ROOT, resourcePaths, SESSIONS } from "./resources.ts";

/** The names by which BMC requests are counted and selected. */
export const BMC_CALLS = [
  "GET",
  "POST",
  "PATCH",
  "DELETE",
  ...Object.values(PATCHES),
  ...new Set(ACTIONS.values().map(({ name }) => name)),
];

const FOREIGN_HOST = "127.255.255.254";
const HUGE_BODY_BYTES = 256 * 2 ** 20;
const JSON_TYPE = { "Content-Type": "application/json" };

/** What the message of a BMC_RESOURCE_FAILS fault names, if that is a resource that trays have. */
export function failingResource(message: string): { status: number; path: string } | undefined {
  const [, status, end] = /^([45]\d\d) \/?(\S+)$/.exec(message) ?? [];
  const path = end && resourcePaths().find((known) => known.endsWith(`/${end}`));
  return path ? { status: Number(status), path } : undefined;
}

export function bmcServer(world: World, identity: { cert: string; key: string }): Server {
  // Idle connections are kept longer than clients keep them, so that none is closed while a request is on its way.
  return createServer({ ...identity, keepAliveTimeout: 120_000 }, (request, response) => {
    // A caller that hangs up, or sends what is no URL, just loses its connection.
    serve(world, request, response).catch(() => response.destroy());
  });
}

async function serve(world: World, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = "GET", headers } = request;
  const url = new URL(request.url ?? "/", `https://${headers.host}`);
  if (request.socket.destroyed) return;
  const body = method === "GET" ? "" : await text(request);
  const cut = (): void => void response.destroy();

  world.clock.catchUp();
  const tray = world.byBmcIp.get(url.hostname.replace(/^\[|]$/g, ""));
  if (!tray) {
    world.unknownHostRequests++;
    return cut();
  }
  if (world.isDead(tray)) return cut();
  const path = url.pathname.replace(/\/$/, "");
  const change = ACTIONS.get(path)?.name ?? (method === "PATCH" ? patchName(path) : undefined);
  const rpc = change ?? method;
  world.countCall(rpc);
  if (method !== "GET" && !path.startsWith(SESSIONS)) world.countChange(ACTIONS.has(path) ? rpc : `Redfish ${method}`);
  tray.record.bmcRequests++;
  const strike = (kind: FaultKind): Fault | undefined => world.faults.strike(kind, { trays: [tray], rpc });

  if (strike(FaultKind.BMC_DROPS_CONNECTION)) return cut();
  const hangs = strike(FaultKind.BMC_HANGS);
  if (hangs) return void hangs.onClear.push(cut);
  if (strike(FaultKind.BMC_HTML)) {
    return void response.writeHead(200, { "Content-Type": "text/html" }).end("<!DOCTYPE html><title>Log in</title>");
  }
  if (strike(FaultKind.BMC_HUGE_BODY)) return pipeline(hugeBody, response.writeHead(200, JSON_TYPE));
  const busy = strike(FaultKind.BMC_BUSY);
  if (busy) {
    const wait = busy.message || "1";
    const reply = failure(503, "ServiceTemporarilyUnavailable", "The service is unavailable for now.", wait);
    return send(response, { ...reply, headers: { "Retry-After": wait } });
  }
  const concerns = ({ message }: Fault): boolean => failingResource(message)?.path === path;
  const failing = world.faults.strike(FaultKind.BMC_RESOURCE_FAILS, { trays: [tray], concerns });
  if (failing) return send(response, failure(Number.parseInt(failing.message, 10), "GeneralError", "It has failed."));

  const reply = answer({ world, tray, rpc, method, path, query: url.searchParams, headers, text: body });
  if (reply === "cut") return cut();
  const held = change && strike(FaultKind.BMC_REPLY_HANGS);
  if (held) return void held.onClear.push(() => send(response, reply));
  const foreign = strike(FaultKind.BMC_FOREIGN_LINK);
  send(response, reply, foreign && (foreign.message || FOREIGN_HOST));
}

function send(response: ServerResponse, { status, headers, body, file }: Reply, linkHost?: string): void {
  if (file) return void response.writeHead(status, { "Content-Type": "application/octet-stream" }).end(file);
  const json = body ? JSON.stringify(body) : "";
  response.statusCode = status;
  response.setHeaders(new Map(Object.entries({ "OData-Version": "4.0", ...(body && JSON_TYPE), ...headers })));
  response.end(linkHost ? json.replaceAll(`"${ROOT}/`, `"https://${linkHost}${ROOT}/`) : json);
}

function* hugeBody(): Generator<string | Buffer> {
  const chunk = Buffer.alloc(2 ** 16, "x");
  yield '{"Description":"';
  for (let sent = 0; sent < HUGE_BODY_BYTES; sent += chunk.length) yield chunk;
  yield '"}';
}
