// One port for every tray's NVUE. It is an HTTP proxy, because each tray has a certificate of its own, and so must be
// named before the handshake.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { FaultKind } from "@signalbox/proto/simulator";
import { type Identity, nvueIdentity } from "../certificates.ts";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import { answer, problem, type Reply } from "./api.ts";

const NMXT_PORT = "9352";
const NO_CERTIFICATE =
  "<html><head><title>400 No required SSL certificate was sent</title></head><body>400 Bad Request</body></html>";

function trayAt(world: World, authority = ""): Tray | undefined {
  world.clock.catchUp();
  const url = URL.parse(`https://${authority}`);
  const tray = world.nvosAt(url?.hostname.replace(/^\[|]$/g, "") ?? "");
  if (url?.port !== NMXT_PORT) return tray;
  return tray?.clusterEnabled && !world.faults.strike(FaultKind.NMXT_DOWN, { trays: [tray] }) ? tray : undefined;
}

function loggedIn(
  world: World,
  tray: Tray,
  { method = "GET", url = "/", headers }: IncomingMessage,
  json: string,
): Reply {
  // A request without a login names no account, and so counts against none.
  if (!headers.authorization) return problem(401, "A user name and password are required.");
  const basic = Buffer.from(headers.authorization.replace(/^Basic /, ""), "base64").toString();
  const [, username = "", password = ""] = /^([^:]*):(.*)$/s.exec(basic) ?? [];
  if (!tray.logInToNvos(world.clock.now, { username, password }))
    return problem(401, "The user name or password is wrong.");
  if (tray.nvosLoginExpired) return problem(403, "The password must be changed.");
  const { pathname, searchParams: query } = new URL(url, "https://switch");
  const [root, ...path] = pathname.split("/").filter(Boolean).map(decodeURIComponent);
  if (root !== "nvue_v1") return problem(404, "The requested item does not exist.");
  if (json && headers["content-type"] !== "application/json") return problem(400, "The body must be application/json");
  return answer({ world, tray, method, path, query, body: JSON.parse(json || "{}") });
}

/** With a CA, it signs what RMS installs, and a switch whose `nvue_api` is bound demands a client certificate. */
export function nvueServer(world: World, ca: Identity | undefined): Server {
  const identities = new WeakMap<object, Promise<Identity>>();

  function identityOf(tray: Tray): Promise<Identity> {
    const installed = tray.servedCertificate;
    const identity =
      identities.get(installed ?? tray) ??
      nvueIdentity(installed?.address ?? tray.spec.nvosIp, installed, installed && ca);
    identities.set(installed ?? tray, identity);
    return identity;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const json = await text(request);
    const tray = trayAt(world, request.headers.host);
    if (!tray) return void response.destroy();
    tray.record.nvueRequests++;
    if (request.method !== "GET") world.countChange(`NVUE ${request.method}`);
    if (ca && tray.servedCertificate && !(request.socket as TLSSocket).authorized)
      return void response.writeHead(400, { "Content-Type": "text/html" }).end(NO_CERTIFICATE);
    const reply = loggedIn(world, tray, request, json);
    if (reply === "cut") return void response.destroy();
    response.writeHead(reply.status, { "Content-Type": "application/json" }).end(JSON.stringify(reply.body));
  }

  // A caller that hangs up, or sends what is no JSON, just loses its connection.
  const switches = createHttpsServer(
    { requestCert: ca !== undefined, rejectUnauthorized: false },
    (request, response) => {
      serve(request, response).catch(() => response.destroy());
    },
  );

  const proxy = createServer({ noDelay: true }, (_request, response) => response.writeHead(405).end());
  return proxy.on("connect", async ({ url }: IncomingMessage, socket: Socket) => {
    socket.on("error", () => {});
    const tray = trayAt(world, url);
    if (!tray) return void socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    await new Promise((resolve) => socket.once("readable", resolve).once("close", resolve));
    if (socket.readableLength === 0) {
      tray.record.portProbes++;
      return void socket.destroy();
    }
    tray.record.nvueConnections++;
    const identity = await identityOf(tray);
    if (socket.destroyed) return;
    // A connection keeps the context that the server has when it is handed over.
    switches.setSecureContext({ ...identity, ca: ca?.cert });
    switches.emit("connection", socket);
  });
}
