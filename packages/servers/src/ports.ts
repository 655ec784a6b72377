import { randomInt } from "node:crypto";
import { createServer } from "node:net";

/** Below the ports that the kernel hands out, so that no outgoing connection takes one while its server restarts. */
const PORTS = { from: 12_000, to: 32_000 };

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = createServer();
    probe.once("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(false) : reject(error),
    );
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

/** A free loopback port: `preferred`, if that is one. */
export async function freePort(preferred?: number): Promise<number> {
  let port = preferred ?? randomInt(PORTS.from, PORTS.to);
  while (!(await isFree(port))) port = randomInt(PORTS.from, PORTS.to);
  return port;
}
