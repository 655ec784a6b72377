import { once } from "node:events";
import { type EventsLogin, listSwitches, rpcFailure, subscribe, type TopicOptions } from "@signalbox/client";
import { EVENT_TOPICS, type EventHeader, isSwitchId, PHASES } from "@signalbox/model";
import { CliError } from "../kit/errors.ts";
import type { GlobalOptions } from "../kit/options.ts";
import { print } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { localSite, readTls } from "../kit/target.ts";
import { eventText } from "./event-text.ts";

/** While the API is down, it is asked for a name no more often than this. */
const API_RETRY_MS = 5000;
const NAME_DEADLINE_MS = 2000;

interface EventsOptions {
  rack?: string;
  phase?: string[];
  topic?: string[];
  follow?: boolean;
  from: "start" | "newest" | "now";
  eventsUrl?: string;
  eventsUser: string;
}

async function eventsLogin(options: GlobalOptions & EventsOptions): Promise<EventsLogin> {
  const { api, data, eventsUrl, eventsUser } = options;
  if (eventsUrl?.includes("@")) throw new CliError("--events-url takes no login; set SIGNALBOX_EVENTS_PASSWORD");
  if (eventsUrl) {
    const ca = /tls:\/\//i.test(eventsUrl) ? (await readTls(options)).ca?.toString() : undefined;
    return { url: eventsUrl, user: eventsUser, password: process.env.SIGNALBOX_EVENTS_PASSWORD, ca };
  }
  if (api) throw new CliError("events come from NATS, not from the API: add --events-url");
  return (await localSite(data)).events;
}

/** The events of version 0.1.0 carry only ids. Names come from the API, and an id stands in when it cannot give one. */
function nameFinder({ api, options, args }: Session<EventsOptions>): (id: string) => Promise<string> {
  const names = new Map<string, string>();
  const hasApi = options.api !== undefined || options.eventsUrl === undefined;
  let isListed = args.length > 0;
  let failedAt = 0;

  async function learn(id: string): Promise<void> {
    const client = await api();
    if (!isListed) {
      isListed = true;
      for await (const each of listSwitches(client, { rackId: options.rack })) names.set(each.id, each.name);
    }
    if (names.has(id)) return;
    const found = await client.switches.getSwitch({ switch: id }, { deadline: Date.now() + NAME_DEADLINE_MS });
    names.set(id, found.switch?.name ?? id);
  }

  return async (id) => {
    if (hasApi && !names.has(id) && Date.now() - failedAt > API_RETRY_MS) {
      await learn(id).catch((error: unknown) => {
        if (rpcFailure(error)?.code === "NOT_FOUND") names.set(id, id);
        else failedAt = Date.now();
      });
    }
    return names.get(id) ?? id;
  };
}

async function switchIdOf({ args: [name], api }: Session): Promise<string | undefined> {
  if (name === undefined || isSwitchId(name)) return name;
  // Unlike the record, the history is still there after a removal.
  return (await (await api()).switches.getSwitchHistory({ switch: name })).switchId;
}

function oneOf<Choice extends string>(option: string, word: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each.toLowerCase() === word.toLowerCase());
  if (!choice) throw new CliError(`${option}: ${JSON.stringify(word)} is not one of ${choices.join(", ")}`);
  return choice;
}

/** A program that reads `--json` gets no new kind of event unless it asks. */
function topicsOf({ json, topic }: GlobalOptions & EventsOptions): TopicOptions["topics"] {
  const named = topic?.map((word) => oneOf("--topic", word, [...EVENT_TOPICS, "all"] as const));
  if (!named) return json ? ["state", "conditions"] : "all";
  return named.includes("all") ? "all" : named.filter((word) => word !== "all");
}

export async function events(session: Session<EventsOptions>): Promise<void> {
  const { json, rack, topic, from, follow = from === "now" } = session.options;
  const phases = session.options.phase?.map((word) => oneOf("--phase", word, PHASES));
  if (phases && topic) throw new CliError("--phase selects state events, so it cannot be given with --topic");
  const topics = topicsOf(session.options);
  const login = await eventsLogin(session.options);
  const nameOf = nameFinder(session);
  const switchId = await switchIdOf(session);
  for await (const message of await subscribe({ ...login, from, follow, topics, switchId })) {
    const event: EventHeader = message.event;
    if (rack !== undefined && event.rack_id !== rack) continue;
    if (phases && !(message.kind === "switch.state" && phases.includes(message.event.phase))) continue;
    if (json) print(topic ? JSON.stringify({ kind: message.kind, ...event }) : message.json);
    else {
      const text = eventText(message);
      const name = event.switch_id
        ? (event.switch_name ?? (await nameOf(event.switch_id)))
        : (event.site_part ?? event.rack_id);
      if (text !== undefined) print(`${event.timestamp}  ${name}  ${text}`);
    }
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }
}
