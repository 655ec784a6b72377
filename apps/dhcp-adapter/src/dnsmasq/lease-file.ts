import { readFile, stat } from "node:fs/promises";
import type { Lease } from "@signalbox/proto/api";
import type { DhcpServer } from "../server.ts";
import { leaseLines, parseLease } from "./formats.ts";

const endOf = ({ expiresAt }: Lease): number => expiresAt?.getTime() ?? Number.MAX_SAFE_INTEGER;

export function leaseFileReader(file: string): DhcpServer["leases"] {
  let lastStamp = "";
  return async () => {
    const stats = await stat(file, { bigint: true }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    const stamp = `${stats?.mtimeNs} ${stats?.size}`;
    if (!stats || stamp === lastStamp) return undefined;
    const lines = leaseLines(await readFile(file, "utf8"));
    lastStamp = stamp;
    // A device that has changed its client id holds two leases, and the site keeps the one reported last.
    return lines.flatMap((line) => parseLease(line) ?? []).sort((a, b) => endOf(a) - endOf(b));
  };
}
