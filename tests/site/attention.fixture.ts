// A site, and every way in which it tells whether a switch or a rack needs a person.
import { listRacks, listSwitches, subscribe, watchRacks, watchSwitches } from "@signalbox/client";
import { gaugeReaders } from "@signalbox/telemetry";
import { afterAll, expect } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { operateRacks } from "./racks.fixture.ts";

export interface Subject {
  kind: "switch" | "rack";
  id: string;
  name: string;
  rackId: string;
  /** It has no record, so it is in no list and no watch. */
  isAwaited?: boolean;
}

export async function attendSite() {
  const site = await operateRacks();
  const { api } = site;
  const cli = operatorOf(site);

  const events = [];
  const stopping = new AbortController();
  const subscription = await subscribe({ ...site.servers.subscriber, topics: ["attention"] });
  const reading = [Array.fromAsync(subscription, ({ event }) => void events.push(event))];
  const watched = new Map<string, string>();
  for (const watch of [watchSwitches, watchRacks]) {
    const following = Array.fromAsync(watch(api, { needsAttention: true }, stopping.signal), (batch) => {
      for (const { id, attention } of batch.switches ?? batch.racks) watched.set(id, attention);
      for (const id of batch.removedIds) watched.delete(id);
    });
    reading.push(following);
  }
  afterAll(async () => {
    stopping.abort();
    await subscription.close();
    await Promise.all(reading);
  });
  const eventsOf = (id: string) => events.filter((event) => (event.switch_id ?? event.rack_id) === id);

  async function samplesOf(metric: string) {
    // A reader fails while what it reads is down, and a scrape then leaves it out.
    const gauges = await Promise.all(gaugeReaders().map((read) => read().catch(() => [])));
    return gauges.flat().flatMap(({ name, samples }) => (name === metric ? samples : []));
  }

  /** What each of them says now: the cause, the code and since when, or null. */
  async function answers({ kind, id, name, rackId, isAwaited }: Subject) {
    const said = (cause, code, since) => (cause ? `${cause} ${code} ${new Date(since).toISOString()}` : null);
    const explained = ({ switch: one, rack, explanation: { needsOperator, needs_operator, code, since } }) =>
      said((needsOperator ?? needs_operator) && ((one ?? rack)?.attention ?? "missing"), code, since);
    const listed = (all) => {
      const one = all.find((each) => each.id === id);
      return said(one?.attention, one?.explanation.code, one?.explanation.since);
    };
    const isSwitch = kind === "switch";
    const event = eventsOf(id).at(-1);
    const [seconds, labels] =
      (await samplesOf(`signalbox_${kind}_attention_since_seconds`)).find(
        ([, own]) => own.rack === rackId && (!isSwitch || (own.switch_id === id && own.switch === name)),
      ) ?? [];
    const { groups } = (await cli.json("status")).attention;
    const group = groups.find(({ examples }) => examples.some((one) => one.id === id));
    const told = {
      event: said(event?.cause, event?.code, event?.since),
      metric: said(labels?.reason, labels?.code, Math.round(seconds * 1000)),
      // A group has the time of its oldest.
      status: said(group?.cause, group?.code, event?.since),
      api: explained(await (isSwitch ? site.explain(id) : api.racks.explainRack({ rackId: id }))),
      explain: explained(await cli.json(isSwitch ? `explain ${id}` : `rack explain ${id}`)),
    };
    if (isAwaited) return told;
    return {
      ...told,
      apiList: listed(await Array.fromAsync((isSwitch ? listSwitches : listRacks)(api, { needsAttention: true }))),
      list: listed(await cli.json(`${kind} list --attention`)),
      watch: said(watched.get(id), event?.code, event?.since),
    };
  }

  return {
    ...site,
    cli,
    events,
    eventsOf,
    samplesOf,
    /** Waits until an event gives this cause, or none, and then until all the others give that event's answer. */
    async agreeOn(subject: Subject, cause: string | undefined) {
      const names = subject.kind === "switch" ? { switch_name: subject.name } : {};
      const wanted = { ...names, rack_id: subject.rackId, needs_attention: !!cause, ...(cause && { cause }) };
      await eventually(async () => eventsOf(subject.id).at(-1), wanted);
      await eventually(
        async () => {
          const all = await answers(subject);
          const dissent = Object.entries(all).filter(([, answer]) => answer !== all.event);
          return { answer: all.event, dissent };
        },
        { answer: cause ? expect.stringMatching(`^${cause} `) : null, dissent: [] },
      );
    },
    /** Stands in for the wait until the BMC's next reading. */
    readBmc: ({ mac }: { mac: string }) =>
      site.rows("update site.explorations set due_at = now(), revision = revision + 1 where bmc_mac = $1", mac),
  };
}
