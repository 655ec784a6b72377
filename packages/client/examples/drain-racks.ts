// Drains the Slurm nodes of each rack that has the condition DrainRequested, and resumes them after its maintenance.
//
//   SIGNALBOX_API=HOST:PORT SIGNALBOX_CERTS=DIR node packages/client/examples/drain-racks.ts RACKS_FILE [SECONDS]
//
// It remembers nothing. The reason that it gives Slurm marks the nodes as its own, so it may be restarted at any time,
// and it leaves alone a node that somebody else has drained.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { connect, listHolds, listRacks } from "@signalbox/client";

const REASON = "signalbox: switch maintenance";
const [racksFile = "/etc/slurm/signalbox-racks", seconds = "10"] = process.argv.slice(2);
const { SIGNALBOX_API: address = "localhost:1079", SIGNALBOX_CERTS: certs } = process.env;

const pem = (name: string): Buffer => readFileSync(join(certs ?? "", name));
const tls = certs ? { ca: pem("ca.crt"), cert: pem("tls.crt"), key: pem("tls.key") } : undefined;
const client = connect({ address, tls, requester: "drain-racks" });

async function run(command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { timeout: 60_000, maxBuffer: 2 ** 26 })).stdout;
}

/** By each line's first word, the rest of it. */
function byNode(text: string): Map<string, string> {
  const lines = text.matchAll(/^[ \t]*([^#\s]\S*)[ \t]+(.*\S)/gm);
  return new Map(Array.from(lines, ([, node = "", rest = ""]) => [node, rest]));
}

async function update(nodes: string[], ...changes: string[]): Promise<void> {
  if (nodes.length === 0) return;
  await run("scontrol", "update", `NodeName=${nodes.join(",")}`, ...changes);
  console.log(`${nodes.join(",")}: ${changes[0]}`);
}

/** A rack that is in a cycle, or that a cycle has left in Error, is no place for a job. */
async function findFit(rackIds: string[]): Promise<Set<string>> {
  const racks = rackIds.length > 0 ? await Array.fromAsync(listRacks(client, { rackIds })) : [];
  const fit = racks.filter(
    ({ state, cycle, drainRequests, switches }) =>
      state === "Ready" && !cycle?.open && drainRequests.length === 0 && switches.every(({ usable }) => usable),
  );
  return new Set(fit.map(({ id }) => id));
}

async function reconcile(): Promise<void> {
  const rackOf = byNode(readFileSync(racksFile, "utf8"));
  const reasons = byNode(await run("sinfo", "--all", "--noheader", "--Node", "--format=%N %E"));
  const nodesWith = (reason: string): string[] => [...rackOf.keys()].filter((node) => reasons.get(node) === reason);
  const within = (nodes: string[], racks: Set<string>): string[] =>
    nodes.filter((node) => racks.has(rackOf.get(node) ?? ""));

  const held = await Array.fromAsync(listHolds(client));
  const wanted = new Set(held.filter(({ drainRequests }) => drainRequests.length > 0).map(({ rackId }) => rackId));
  await update(within(nodesWith("none"), wanted), "State=DRAIN", `Reason=${REASON}`);

  const drained = nodesWith(REASON);
  const fit = await findFit([...new Set(drained.flatMap((node) => rackOf.get(node) ?? []))]);
  await update(within(drained, fit), "State=UNDRAIN");
}

for (;;) {
  // While Signalbox or Slurm does not answer, every node stays as it is.
  await reconcile().catch((error: Error) => console.error(error.message));
  await sleep(Number(seconds) * 1000);
}
