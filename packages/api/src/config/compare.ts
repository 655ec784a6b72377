// Compares documents with the switches themselves. The config controller reads them, within a time limit.
import { busClient, ServiceUnavailable } from "@signalbox/bus";
import type { CompareResourcesRequest, CompareResourcesResponse, ResourceComparison } from "@signalbox/proto/api";
import { ComparisonServiceService, type SpecComparison } from "@signalbox/proto/internal";
import { isSwitchKind } from "@signalbox/resources";
import pLimit from "p-limit";
import type { ApiContext } from "../context.ts";
import { invalid } from "../refusals.ts";
import { ownerTitle, readDocuments, type WantedResource } from "./documents.ts";

const TIMEOUT_MS = { usual: 120_000, most: 540_000 };
/** So that switches which do not answer cannot use up the time of all the others. */
const SWITCH_MS = 20_000;
/** An answer that comes just at the switch's limit still has to get here. */
const REPLY_MS = 1000;
const SWITCHES_AT_ONCE = 50;

function resultOf({ reason, differences }: SpecComparison): string {
  if (reason) return "unknown";
  return differences.length > 0 ? "differs" : "same";
}

export async function compareDocuments(
  { db, bus }: ApiContext,
  { documents, timeoutMs, allowUnmatched }: CompareResourcesRequest,
  isCancelled: () => boolean,
): Promise<CompareResourcesResponse> {
  if (timeoutMs > TIMEOUT_MS.most) throw invalid("timeout_ms", `may be at most ${TIMEOUT_MS.most / 60_000} minutes`);
  const { resources, declarations, problems } = await readDocuments(db, documents, {
    allowUnmatched,
    skipSpecs: "declarations",
  });
  if (problems.length > 0) return { comparisons: [], problems, startedAt: undefined };
  const [startedAt, deadline] = [new Date(), performance.now() + (timeoutMs || TIMEOUT_MS.usual)];

  async function compareSwitch(bmcMac: string, wanted: WantedResource[]): Promise<SpecComparison[]> {
    const unknown = (reason: string, message: string): SpecComparison[] =>
      wanted.map(() => ({ differences: [], reason, message }));
    const withinMs = Math.floor(Math.min(SWITCH_MS, deadline - performance.now()));
    if (withinMs <= 0 || isCancelled()) return unknown("TimedOut", "the time ran out before the switch was read");
    const controller = busClient(bus, ComparisonServiceService, {
      name: "config-controller",
      timeoutMs: withinMs + REPLY_MS,
    });
    const specs = wanted.map(({ kind, spec }) => ({ kind, specJson: JSON.stringify(spec) }));
    try {
      return (await controller.compareSwitch({ bmcMac, specs, withinMs })).comparisons;
    } catch (error) {
      if (!(error instanceof ServiceUnavailable)) throw error;
      return unknown("Unanswered", error.message);
    }
  }

  const bySwitch = [...Map.groupBy(resources, ({ owner }) => owner.bmcMac)];
  const found = await pLimit(SWITCHES_AT_ONCE).map(bySwitch, ([bmcMac, wanted]) => compareSwitch(bmcMac, wanted));
  const groups = new Map<string, ResourceComparison>();
  for (const [at, [, wanted]] of bySwitch.entries()) {
    for (const [index, { kind, name, owner }] of wanted.entries()) {
      const one = found[at]?.[index] as SpecComparison;
      const key = JSON.stringify([kind, name, one]);
      const { reason, message, differences: fields } = one;
      const group = groups.get(key) ?? { kind, name, result: resultOf(one), fields, reason, message, switches: [] };
      groups.set(key, group);
      group.switches.push(ownerTitle(owner));
    }
  }
  const skipped = declarations
    .filter(({ kind }) => !isSwitchKind(kind))
    .map(({ kind, name }) => ({ kind, name, result: "skipped", fields: [], reason: "", message: "", switches: [] }));
  return { comparisons: [...groups.values(), ...skipped], problems: [], startedAt };
}
