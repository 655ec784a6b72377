import { once } from "node:events";
import { type EventsLogin, type LifecycleMessage, listSwitches, rpcFailure, subscribe } from "@signalbox/client";
import { isSwitchId, PHASES, type Phase, rackStateLabel, switchStateLabel } from "@signalbox/model";
import { CliError } from "../kit/errors.ts";
import type { GlobalOptions } from "../kit/options.ts";
import { print } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { localSite, readTls } from "../kit/target.ts";

/** While the API is down, it is asked for a name no more often than this. */
const API_RETRY_MS = 5000;
const NAME_DEADLINE_MS = 2000;

interface EventsOptions {
  rack?: string;
  phase?: string[];
  follow?: boolean;
  from: "start" | "newest" | "now";
  eventsUrl?: string;
  eventsUser: string;
}

function eventText({ kind, event }: LifecycleMessage): string {
  if (kind === "switch.conditions") {
    return event.conditions
      .map(({ type, status, message }) => `${type}=${status}${message ? ` (${message})` : ""}`)
      .join(", ");
  }
  if (event.removed) return "removed";
  const [column, label] =
    kind === "rack.state" ? ["rack", rackStateLabel(event.state)] : [event.phase, switchStateLabel(event.state)];
  return `${column.padEnd("Provisioning".length)}  ${label}${"cause" in event.state ? `: ${event.state.cause}` : ""}`;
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

/** Events carry only ids. Names come from the API, and an id stands in when it cannot give one. */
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
  return (await (await api()).switches.getSwitch({ switch: name })).switch?.id;
}

function phaseNamed(word: string): Phase {
  const phase = PHASES.find((each) => each.toLowerCase() === word.toLowerCase());
  if (!phase) throw new CliError(`--phase: ${JSON.stringify(word)} is not one of ${PHASES.join(", ")}`);
  return phase;
}

export async function events(session: Session<EventsOptions>): Promise<void> {
  const { json, rack, from, follow = from === "now" } = session.options;
  const phases = session.options.phase?.map(phaseNamed);
  const login = await eventsLogin(session.options);
  const nameOf = nameFinder(session);
  for await (const message of await subscribe({ ...login, from, follow, switchId: await switchIdOf(session) })) {
    const { event } = message;
    if (rack !== undefined && event.rack_id !== rack) continue;
    if (phases && !(message.kind === "switch.state" && phases.includes(message.event.phase))) continue;
    if (json) print(message.json);
    else
      print(
        `${event.timestamp}  ${"switch_id" in event ? await nameOf(event.switch_id) : event.rack_id}  ${eventText(message)}`,
      );
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }
}
