import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { RPC_PREFIX } from "@signalbox/model";

/** A request of one service to another, or the reply to it. */
export interface BusMessage {
  /** Such as `VaultService.ReadLogins`. */
  call: string;
  part: "request" | "reply";
  /** The service that asked. */
  caller: string;
  /** The request's bytes as Latin-1, in which an id, a MAC or a path can be found. */
  request: string;
}

/** Disposal ends the rule, and loses what it has caught. */
export interface Interception extends Disposable {
  caught: BusMessage[];
  /** Ends the rule, and sends on what it has caught, except from a sender that has gone. */
  deliver(): void;
}

/** Stands before a plaintext NATS on loopback, and delays or loses chosen requests and replies. */
export interface BusProxy extends AsyncDisposable {
  url: string;
  /** The rule catches the messages for which it gives true. */
  intercept(rule: (message: BusMessage) => boolean): Interception;
}

const END = "\r\n";

/** Splits what a client sends into its commands, each with its payload. */
async function* commands(client: Socket): AsyncGenerator<{ line: string; whole: string }> {
  let unread = "";
  for await (const chunk of client.setEncoding("latin1")) {
    unread += chunk;
    while (unread.includes(END)) {
      const line = unread.slice(0, unread.indexOf(END));
      const payloadBytes = /^H?PUB .* (\d+)$/.exec(line)?.[1];
      const length = line.length + END.length + (payloadBytes ? Number(payloadBytes) + END.length : 0);
      if (unread.length < length) break;
      yield { line, whole: unread.slice(0, length) };
      unread = unread.slice(length);
    }
  }
}

export async function busProxy(serverUrl: string): Promise<BusProxy> {
  const url = new URL(serverUrl);
  const port = Number(url.port);
  const catchers = new Set<(message: BusMessage, send: () => void) => boolean>();
  const requestsByInbox = new Map<string, BusMessage>();
  const clients = new Set<Socket>();

  function messageIn(line: string, whole: string, caller: string): BusMessage | undefined {
    const [, subject = "", inbox = ""] = /^H?PUB (\S+) (\S+)/.exec(line) ?? [];
    const asked = requestsByInbox.get(subject);
    if (requestsByInbox.delete(subject)) return asked && { ...asked, part: "reply" };
    if (!subject.startsWith(`${RPC_PREFIX}.`)) return undefined;
    const call = subject.split(".").filter((token) => /^[A-Z]/.test(token));
    const message: BusMessage = { call: call.join("."), part: "request", caller, request: whole };
    requestsByInbox.set(inbox, message);
    return message;
  }

  async function forward(client: Socket, upstream: Socket): Promise<void> {
    let service = "";
    for await (const { line, whole } of commands(client)) {
      if (line.startsWith("CONNECT ")) service = JSON.parse(line.slice("CONNECT ".length)).name ?? "";
      const message = messageIn(line, whole, service);
      const send = (): void => void (upstream.writable && upstream.write(whole, "latin1"));
      if (!message || !catchers.values().some((catches) => catches(message, send))) send();
    }
  }

  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client.on("close", () => clients.delete(client)).on("error", () => {}));
    const upstream = connect({ host: "127.0.0.1", port, noDelay: true }).on("error", () => client.destroy());
    upstream.pipe(client);
    forward(client, upstream).then(
      () => upstream.end(),
      () => upstream.destroy(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    intercept(rule): Interception {
      const caught: BusMessage[] = [];
      const unsent: (() => void)[] = [];
      function catches(message: BusMessage, send: () => void): boolean {
        if (!rule(message)) return false;
        caught.push(message);
        unsent.push(send);
        return true;
      }
      catchers.add(catches);
      return {
        caught,
        deliver(): void {
          catchers.delete(catches);
          for (const send of unsent.splice(0)) send();
        },
        [Symbol.dispose]: () => void catchers.delete(catches),
      };
    },
    async [Symbol.asyncDispose](): Promise<void> {
      for (const client of clients) client.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}
