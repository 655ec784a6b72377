import { readFile, stat } from "node:fs/promises";
import type { Lease } from "@signalbox/proto/api";
import { leaseLines, parseLease } from "./formats.ts";

const PER_REPORT = 5_000;

/** Returns the function that sends the leases that are new or renewed since it last succeeded: at first, all. */
export function leaseReporter(file: string, send: (leases: Lease[]) => Promise<unknown>): () => Promise<void> {
  let reported = new Set<string>();
  let reportedStamp = "";
  return async () => {
    const stats = await stat(file, { bigint: true }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    const stamp = `${stats?.mtimeNs} ${stats?.size}`;
    if (!stats || stamp === reportedStamp) return;
    const lines = new Set(leaseLines(await readFile(file, "utf8")));
    const endOf = ({ expiresAt }: Lease): number => expiresAt?.getTime() ?? Number.MAX_SAFE_INTEGER;
    // A device that has changed its client id holds two leases, and the site keeps the one reported last.
    const fresh = [...lines.difference(reported)]
      .flatMap((line) => parseLease(line) ?? [])
      .sort((a, b) => endOf(a) - endOf(b));
    for (let from = 0; from < fresh.length; from += PER_REPORT) await send(fresh.slice(from, from + PER_REPORT));
    reported = lines;
    reportedStamp = stamp;
  };
}
