// A Redfish service that shares nothing with the simulator's tray: opaque paths, absolute links, one member to a page,
// allowed values inline, and 204 for an action. Tests bend it further through `resources` and `intercept`.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const LOGIN = { username: "operator", password: "pä:ss word-1234" };
const SESSIONS = "/redfish/v1/logins";

/** Signed by `issuer`, or by itself. */
export function certificate(dir, name, { ip = "127.0.0.1", issuer = undefined } = {}) {
  const [certFile, keyFile] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  const request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
  const names = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=IP:${ip}`];
  const signer = issuer ? ["-CA", issuer.certFile, "-CAkey", issuer.keyFile] : [];
  execFileSync("openssl", [...request, ...names, ...signer, "-out", certFile, "-keyout", keyFile], { stdio: "pipe" });
  return { certFile, keyFile, cert: readFileSync(certFile), key: readFileSync(keyFile) };
}

function tree(origin) {
  const link = (path) => ({ "@odata.id": `${origin}/redfish/v1/${path}` });
  const action = (path, types) => ({ target: `/redfish/v1/do/${path}`, "ResetType@Redfish.AllowableValues": types });
  return {
    "": {
      Vendor: "Acme",
      Chassis: link("boxes"),
      Systems: link("hosts"),
      Managers: link("minders"),
      Links: { Sessions: link("logins") },
    },
    boxes: { Members: [link("boxes/1")], "Members@odata.nextLink": "/redfish/v1/boxes?cursor=a%2Bb" },
    "boxes?cursor=a%2Bb": { Members: [link("boxes/2")] },
    "boxes/1": { Id: "Board", SerialNumber: "BOARD-1", Status: null },
    "boxes/2": { Id: "mgx_nvswitch_0", SerialNumber: " ACME-42 ", Manufacturer: "Acme", Model: null, PartNumber: "NA" },
    hosts: { Members: [link("hosts/1")] },
    "hosts/1": {
      Id: "1",
      Model: "N5200_LD",
      PowerState: "PoweringOn",
      Status: { Health: "Warning" },
      Links: { Chassis: [link("boxes/1")] },
      Actions: { "#ComputerSystem.Reset": action("restart", ["On", "ForceRestart"]) },
    },
    minders: { Members: [link("minders/1")] },
    "minders/1": { Id: "1", Actions: { "#Manager.ResetToDefaults": action("wipe", ["PreserveNetwork", "ResetAll"]) } },
  };
}

/** Adds firmware, a sensor and two leak detectors. As in bmcweb, the status above the detectors is always OK. */
export function addParts(resources) {
  const link = (path) => ({ "@odata.id": `/redfish/v1/${path}` });
  const members = (...paths) => ({ Members: paths.map(link) });
  const dry = (UserLabel) => ({ UserLabel, DetectorState: "OK", Status: { State: "Enabled" } });
  resources[""].UpdateService = link("updates");
  Object.assign(resources["boxes/1"], { ThermalSubsystem: link("cooling"), Sensors: link("dials") });
  Object.assign(resources, {
    updates: { FirmwareInventory: link("images") },
    images: members("images/a", "images/b"),
    "images/a": { Id: "a", Version: "1" },
    "images/b": { Id: "b", Version: "2" },
    dials: members("dials/1"),
    "dials/1": {
      Id: "Inlet",
      Reading: 30,
      Thresholds: { UpperCritical: { Reading: 60 }, LowerFatal: { Reading: "x" } },
    },
    cooling: { LeakDetection: link("water") },
    water: { Status: { Health: "OK" }, LeakDetectors: link("ropes") },
    ropes: members("ropes/1", "ropes/2"),
    "ropes/1": dry("front"),
    "ropes/2": dry("rear"),
  });
}

export async function startOtherBmc(identity, host = "127.0.0.1", wantedPort = 0) {
  const server = createServer(identity, async (request, response) => {
    const { method, url, headers } = request;
    const raw = await text(request);
    const call = { method, path: url.replace(/^\/redfish\/v1\/?/, ""), headers, body: raw && JSON.parse(raw) };
    bmc.requests.push(call);
    const reply = (await bmc.intercept(call, response)) ?? answer(call);
    if (reply === "handled") return;
    const [status, body, replyHeaders] = reply;
    response.writeHead(status, replyHeaders).end(typeof body === "object" ? JSON.stringify(body) : body);
  });

  function answer({ method, path, headers, body }) {
    if (method === "POST" && path === "logins") {
      if (body.UserName !== LOGIN.username || body.Password !== bmc.password) return [401];
      const token = randomUUID();
      bmc.sessions.add(token);
      return [201, {}, { "X-Auth-Token": token, Location: `${SESSIONS}/${token}` }];
    }
    const basic = `Basic ${Buffer.from(`${LOGIN.username}:${bmc.password}`).toString("base64")}`;
    const known = bmc.sessions.has(headers["x-auth-token"]) || (bmc.basic && headers.authorization === basic);
    if (path !== "" && !known) return [401];
    if (method === "DELETE") return [bmc.sessions.delete(path.split("/").at(-1)) ? 204 : 404];
    if (method === "POST" && path.startsWith("do/")) {
      bmc.done.push({ path, body });
      return [204];
    }
    return bmc.resources[path] ? [200, bmc.resources[path]] : [404];
  }

  await once(server.listen(wantedPort, host), "listening");
  const { port } = server.address();
  const bmc = {
    port,
    server,
    resources: tree(`https://${host.includes(":") ? `[${host}]` : host}:${port}`),
    basic: true,
    password: LOGIN.password,
    sessions: new Set(),
    requests: [],
    /** Actions carried out. */
    done: [],
    /** Returns `[status, body, headers]`, or "handled", or nothing for the usual answer. */
    intercept: (_call, _response) => undefined,
    posts: () => bmc.requests.filter(({ path }) => path.startsWith("do/")),
    [Symbol.asyncDispose]: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return bmc;
}

export function redfishError(id, message, ...args) {
  const info = [{ MessageId: "Base.1.4.Noise" }, { MessageId: `Base.1.4.${id}`, Message: message, MessageArgs: args }];
  return { error: { code: "Base.1.4.GeneralError", "@Message.ExtendedInfo": info } };
}
