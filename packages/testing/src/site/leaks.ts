// Looks for secrets in everything that a site shows or keeps.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type EventsLogin, subscribe } from "@signalbox/client";
import { locate } from "@signalbox/servers";
import { unzipSync } from "fflate";
import { secretSearch } from "../secret-search.ts";
import type { SimulatedSite } from "./simulated-site.ts";
import type { RunningSite } from "./up.ts";

type Part = [place: string, content: string | Uint8Array];

export interface Searched {
  site: SimulatedSite;
  running: RunningSite;
  /** For a NATS of the caller's own. */
  events?: EventsLogin;
  /** What only the caller has, such as spans and the errors that it was given, by the name of the place. */
  more?: Record<string, string>;
  /** Stops the site before its files are read, so that what it logs on the way out is searched too. */
  thenStop?: boolean;
}

/** The write-ahead log also has the rows that have since been changed, such as an error that a success has cleared. */
const FOLDERS = { logs: "logs", streams: "nats/jetstream", "write-ahead log": "postgres/pg_wal" };

async function* files(data: string): AsyncGenerator<Part> {
  for (const [place, folder] of Object.entries(FOLDERS)) {
    // A server of the caller's own has no folder here.
    if (!existsSync(join(data, folder))) continue;
    for (const entry of await readdir(join(data, folder), { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const content = await readFile(join(entry.parentPath, entry.name)).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") throw error;
      });
      if (content) yield [place, content];
    }
  }
}

/** It has the API's switches, racks, operations, histories, health reports and audit entries. */
async function* supportBundle({ cli, dir }: SimulatedSite): AsyncGenerator<Part> {
  const file = join(dir, `${randomUUID()}.zip`);
  const { status, stderr } = await cli("support-bundle", "-o", file);
  if (status !== 0) throw new Error(`the support bundle is not whole: ${stderr}`);
  for (const content of Object.values(unzipSync(await readFile(file)))) yield ["support bundle", content];
}

async function* parts({ site, running, events, more = {}, thenStop }: Searched): AsyncGenerator<Part> {
  const described = await running.describe();
  yield* Object.entries(more);
  yield* supportBundle(site);
  for (const address of Object.values(described.metrics).flat())
    yield ["metrics", await (await fetch(`http://${address}/metrics`)).text()];
  for await (const { json } of await subscribe({ ...(events ?? described.events), follow: false }))
    yield ["events", json];
  const pgDump = join(dirname(await locate("postgres")), "pg_dump");
  const dumping = promisify(execFile)(pgDump, [described.database], { encoding: "buffer", maxBuffer: 2 ** 31 });
  yield ["database", (await dumping).stdout];
  if (thenStop) await running.stop();
  yield* Object.values(running.supervisor.output).map((text): Part => ["logs", text]);
  yield* files(site.data);
}

/**
 * Gives the places that hold each secret, by its name. To see that a place is searched in earnest, also ask for
 * something that belongs there, such as a switch's id.
 */
export async function whereAre(secrets: Record<string, string>, searched: Searched): Promise<Record<string, string[]>> {
  const search = secretSearch(secrets);
  const places: Record<string, string[]> = {};
  for await (const [place, content] of parts(searched))
    for (const name of search(content)) places[name] = [...new Set(places[name]).add(place)].sort();
  return places;
}
