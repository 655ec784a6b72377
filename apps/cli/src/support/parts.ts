// The records of a support bundle, by the name of their file. All come from the API, so a bundle holds only what its
// maker's role may read, and from answers that have no secret.
import {
  type Client,
  listAuditEntries,
  listOperations,
  listPasswords,
  listRackHealth,
  listResources,
  listRollouts,
  listSwitchHealth,
  listVersions,
} from "@signalbox/client";
import { SwitchFilter } from "@signalbox/proto/api";
import type { Scope } from "./scope.ts";

const AT_ONCE = 16;

/** For what the API gives one object at a time. One that fails is reported last, so that it costs the others nothing. */
async function* ofEach<Item>(
  items: readonly Item[],
  read: (item: Item) => Promise<object> | AsyncIterable<object>,
): AsyncGenerator<object> {
  const all = async (item: Item): Promise<object[]> => {
    const answer = read(item);
    return answer instanceof Promise ? [await answer] : Array.fromAsync(answer);
  };
  let failure: unknown;
  for (let start = 0; start < items.length; start += AT_ONCE) {
    const answers = await Promise.allSettled(items.slice(start, start + AT_ONCE).map(all));
    for (const answer of answers) {
      if (answer.status === "fulfilled") yield* answer.value;
      else failure ??= answer.reason;
    }
    // The API itself is down, and each further call would wait as long.
    if (answers.every(({ status }) => status === "rejected")) break;
  }
  if (failure) throw failure;
}

/** An entry that is about several of the objects is listed for each. */
async function* distinct(...lists: AsyncIterable<object>[]): AsyncGenerator<object> {
  const seen = new Set<string>();
  for (const list of lists) {
    for await (const record of list) {
      const text = JSON.stringify(record);
      if (!seen.has(text)) yield record;
      seen.add(text);
    }
  }
}

export function partsOf(client: Client, scope: Scope): Record<string, () => AsyncIterable<object> | Iterable<object>> {
  const { isSite, switches, racks, missing } = scope;
  const [ids, rackIds] = [switches.map(({ id }) => id), racks.map(({ id }) => id)];
  // An empty list would select everything.
  const filter = isSite ? {} : ids.length > 0 && { switches: ids };
  const rackFilter = isSite ? {} : rackIds.length > 0 && { rackIds };
  const aboutScope = (
    list: (query: { switch?: string; rackId?: string }) => AsyncIterable<object>,
  ): AsyncIterable<object> =>
    isSite
      ? list({})
      : distinct(
          ofEach(ids, (id) => list({ switch: id })),
          ofEach(rackIds, (rackId) => list({ rackId })),
        );

  return {
    async *site() {
      yield await client.forge.version({ displayConfig: false });
      yield await client.dependencies.checkDependencies({});
      yield await client.attention.getAttention({});
      yield await client.switches.getSiteStatus({});
    },
    async *settings() {
      yield JSON.parse((await client.support.getSettings({})).settingsJson) as object;
    },
    switches: () => switches,
    racks: () => racks,
    "missing-switches": () => missing,
    async *versions() {
      if (filter) for await (const page of listVersions(client, filter)) yield* page.switches;
    },
    "switch-health": () => (filter ? listSwitchHealth(client, filter) : []),
    "rack-health": () => (rackFilter ? listRackHealth(client, rackFilter) : []),
    "health-history": () =>
      ofEach(
        [...ids.map((id) => ({ switch: id, rackId: "" })), ...rackIds.map((rackId) => ({ switch: "", rackId }))],
        async (target) => ({ target, ...(await client.health.getHealthHistory({ target })) }),
      ),
    "switch-history": () => ofEach(ids, (id) => client.switches.getSwitchHistory({ switch: id })),
    "rack-history": () =>
      ofEach(rackIds, async (rackId) => ({ rackId, ...(await client.racks.getRackHistory({ rackId })) })),
    operations: () => aboutScope((query) => listOperations(client, query)),
    rollouts: () => listRollouts(client),
    resources: () => (filter ? listResources(client, filter) : []),
    rotation: () => (filter ? listPasswords(client, { filter: SwitchFilter.fromPartial(filter) }) : []),
    audit: () => aboutScope((query) => listAuditEntries(client, query)),
  };
}
