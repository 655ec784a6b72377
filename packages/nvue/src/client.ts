// Requests to one switch's NVUE REST API, over one connection. Whatever goes wrong becomes a SwitchFault.
import { errorMessage, foreignText } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import { Client } from "undici";
import type { Connector, Host } from "./connection.ts";
import { type FaultReason, SwitchFault } from "./fault.ts";

const ROOT = "/nvue_v1";
const MAX_BODY_BYTES = 4 * 2 ** 20;

export type Tree = Record<string, unknown>;

export interface NvueClient extends AsyncDisposable {
  send(method: "GET" | "POST" | "PATCH", path: string, body?: Tree): Promise<Tree>;
  /** Gives the id of the action, by which it is polled. */
  startAction(path: string, body: Tree): Promise<string>;
  /** A POST whose answer need not be an object. */
  create(path: string): Promise<unknown>;
  /** A GET whose answer need not be an object. */
  read(path: string): Promise<unknown>;
  /** The switch's own words, fit to store. */
  clean(text: string): string;
}

export function isTree(value: unknown): value is Tree {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Anything but an object counts as an empty one. */
export function asTree(value: unknown): Tree {
  return isTree(value) ? value : {};
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch {
    return undefined;
  }
}

export function refusal(status: number, text: string, path: string): [FaultReason, string] {
  if (/No required SSL certificate|The SSL certificate error/.test(text))
    return ["Untrusted", "the switch demands a client certificate that it trusts; see signalbox.nvue.client_cert"];
  const { title, detail } = asTree(parsed(text));
  const words = [title, detail].filter((part) => typeof part === "string").join(": ") || "a body that is not NVUE's";
  const said = `${status}, ${words}`;
  // A revision that the switch has lost is no fault of its content.
  const isLost = status === 404 && /^\/revision\/|rev=(?!applied|startup|operational)/.test(path);
  // NVUE says this while it reloads after a change, and then the login is not at fault.
  if (/temporarily unavailable/i.test(text)) return ["Unreachable", said];
  if (status === 401 || status === 403) return ["LoginRefused", said];
  return [(status === 400 || status === 404) && !isLost ? "Rejected" : "Unreachable", said];
}

export function openClient(connector: Connector, host: Host, login: Login, until?: AbortSignal): NvueClient {
  const basic = Buffer.from(`${login.username}:${login.password}`).toString("base64");
  // A password such as `admin` is also a word, but a garbled message costs less than a leak.
  const clean = (text: string): string => foreignText(text, [basic, login.password]);
  const client = new Client(`https://${connector.addressOf(host)}`, {
    maxResponseSize: MAX_BODY_BYTES,
    connect: (_options, done) =>
      connector.trusted(host).then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      ),
  });

  const exchange = async (...[method, path, body]: Parameters<NvueClient["send"]>): Promise<unknown> => {
    const what = `${method} ${path.split("?")[0]}`;
    const signal = AbortSignal.any([AbortSignal.timeout(connector.timeoutMs), ...(until ? [until] : [])]);
    const headers = { authorization: `Basic ${basic}`, ...(body && { "content-type": "application/json" }) };
    const { statusCode, text } = await client
      .request({ method, path: ROOT + path, headers, body: body && JSON.stringify(body), signal })
      .then(async (reply) => ({ statusCode: reply.statusCode, text: await reply.body.text() }))
      .catch((error: unknown) => {
        if (error instanceof SwitchFault) throw error;
        throw new SwitchFault(
          "Unreachable",
          connector.explain(clean(`the switch did not answer ${what}: ${errorMessage(error)}`)),
        );
      });
    const tree = statusCode < 300 ? parsed(text) : undefined;
    if (tree !== undefined) return tree;
    const [reason, said] = refusal(statusCode, text, path);
    const message = reason === "Untrusted" ? said : clean(`the switch answered ${what} with ${said}`);
    throw new SwitchFault(reason, connector.explain(message), statusCode);
  };

  return {
    send: async (...request) => asTree(await exchange(...request)),
    read: (path) => exchange("GET", path),
    create: (path) => exchange("POST", path, {}),
    startAction: async (path, body) => String(await exchange("POST", path, body)),
    clean,
    [Symbol.asyncDispose]: () => client.destroy(),
  };
}
