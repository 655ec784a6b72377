import type { Client } from "@signalbox/client";
import type { Command } from "commander";
import { readContexts } from "../kit/contexts.ts";
import { endOnClosedPipe, print } from "../kit/output.ts";
import { siteOptionsOf } from "../kit/site-choice.ts";
import { candidates } from "./candidates.ts";

/** The shell is frozen while it waits, so completion offers only the names that have arrived within this time. */
const LOOKUP_MS = 1500;

type ClientModule = typeof import("@signalbox/client");
type Lookup = (client: Client, calls: ClientModule) => AsyncIterable<string>;

/** The key is the name of an argument, or of an option's value. */
const LOOKUPS: Record<string, Lookup> = {
  async *switch(client, { listSwitches }) {
    for await (const { name } of listSwitches(client)) yield name;
  },
  async *rack(client, { listExpectedSwitches }) {
    for await (const { rackId } of listExpectedSwitches(client)) yield rackId;
  },
  async *rollout(client, { listRollouts }) {
    for await (const { id } of listRollouts(client)) yield id;
  },
  async *operation(client, { listOperations }) {
    for await (const { id } of listOperations(client, { onlyOpen: true })) yield id;
  },
};

async function lookUp(lookup: Lookup, program: Command, found: Set<string>): Promise<void> {
  const [calls, { connectOptions }] = await Promise.all([import("@signalbox/client"), import("../kit/target.ts")]);
  const client = calls.connect({ ...(await connectOptions(await siteOptionsOf(program))), timeoutMs: LOOKUP_MS });
  const deadline = Date.now() + LOOKUP_MS;
  try {
    for await (const value of lookup(client, calls)) {
      found.add(value);
      if (Date.now() > deadline) return;
    }
  } finally {
    client.close();
  }
}

export async function complete(program: Command, typed: string[]): Promise<void> {
  endOnClosedPipe();
  const { words, valueName = "", given } = candidates(program, typed);
  const found = new Set(words);
  for (const [name, value] of Object.entries(given)) program.setOptionValueWithSource(name, value, "cli");
  const lookup = LOOKUPS[valueName];
  // With no site in reach there is simply nothing to offer.
  if (lookup) await lookUp(lookup, program, found).catch(() => {});
  if (valueName === "context")
    for (const { name } of (await readContexts().catch(() => undefined))?.contexts ?? []) found.add(name);
  print([...found].filter((word) => word !== "" && word.startsWith(typed.at(-1) ?? "")));
}
