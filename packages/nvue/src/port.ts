// Whether a port of a switch takes a TCP connection (H26). Nothing is sent to it.
import { connect } from "node:net";
import { errorMessage } from "@signalbox/model";
import { type Address, formatAddress } from "@signalbox/service/settings";

export type PortState =
  | { kind: "open" }
  | { kind: "closed"; why: string }
  /** The trouble is on our side, or the proxy's, and says nothing of the switch. */
  | { kind: "unknown"; why: string };

const NO_ANSWER = ["ECONNREFUSED", "ECONNRESET", "EHOSTUNREACH", "EHOSTDOWN", "ENETUNREACH", "ETIMEDOUT"];
const STATUS_LINE = /^HTTP\/1\.[01] (\d{3})/;
const STATUS_LINE_LENGTH = "HTTP/1.1 200".length;

function tunnelState(head: string): PortState {
  const status = STATUS_LINE.exec(head)?.[1];
  if (!status) return { kind: "unknown", why: "the proxy does not speak HTTP" };
  if (status.startsWith("2")) return { kind: "open" };
  return { kind: status.startsWith("5") ? "closed" : "unknown", why: `the proxy answered ${status}` };
}

/** A large site makes a hundred of these a second, so a proxy is asked without an HTTP client, which doubles the cost. */
export function probePort(to: Address, proxy: Address | undefined, timeoutMs: number): Promise<PortState> {
  return new Promise((resolve) => {
    const socket = connect(proxy ?? to);
    const timer = setTimeout(() => fail(`no connection within ${timeoutMs / 1000} s`, true), timeoutMs);
    let hasConnected = false;
    let head = "";

    function end(state: PortState): void {
      clearTimeout(timer);
      resolve(state);
      // After a reset, the local port is free at once.
      if (hasConnected && socket.writable) socket.resetAndDestroy();
      else socket.destroy();
    }

    function fail(why: string, isSilence: boolean): void {
      if (proxy && !hasConnected) end({ kind: "unknown", why: `cannot connect to the proxy: ${why}` });
      else end({ kind: isSilence ? "closed" : "unknown", why });
    }

    socket.on("error", (error: NodeJS.ErrnoException) =>
      fail(errorMessage(error), NO_ANSWER.includes(error.code ?? "")),
    );
    socket.on("connect", () => {
      hasConnected = true;
      if (!proxy) return end({ kind: "open" });
      const target = formatAddress(to);
      socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n\r\n`);
      socket.on("end", () => fail("the proxy closed the connection", true));
      socket.on("data", (chunk: Buffer) => {
        head += chunk.toString("latin1", 0, STATUS_LINE_LENGTH);
        if (head.length >= STATUS_LINE_LENGTH) end(tunnelState(head));
      });
    });
  });
}
