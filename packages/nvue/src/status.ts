// The state of a switch's parts, as NVUE shows it (H25).
import { NVOS_PARTS, type NvosPart, type NvosStatus } from "@signalbox/model";
import { asTree, isTree, type NvueClient, type Tree } from "./client.ts";
import { NoConnection, SwitchFault } from "./fault.ts";

const PATHS = {
  health: "/system/health?",
  reboot: "/system/reboot/reason?",
  applications: "/cluster/apps?",
  partitions: "/sdn/partition?",
  fans: "/platform/environment/fan?",
  temperatures: "/platform/environment/temperature?",
  environment: "/platform/environment?",
  // Last, since it is by far the largest. Some versions ignore the filter.
  interfaces: "/interface?filter_=type%3Dnvl&include=/*/type&include=/*/link/state&include=/*/link/diagnostics&",
} as const;

/** One that could not be read is left out. */
export type StatusBodies = Partial<Record<keyof typeof PATHS, Tree>>;

type Part = [name: string, state: string];

const NAMES_KEPT = 8;
const MAX_TEXT_LENGTH = 100;

const word = (value: unknown): string => (typeof value === "string" ? value.trim().toLowerCase() : "");

function okOrNot(value: unknown, good = ["ok"]): string {
  const state = word(value);
  if (good.includes(state)) return "ok";
  return state === "" || state === "n/a" ? "unknown" : "not_ok";
}

/** NVOS writes most numbers as strings. */
function numbers(members: Tree | undefined, key: string): number[] {
  const given = Object.values(members ?? {}).map((member) => asTree(member)[key]);
  return given.map((value) => Number.parseFloat(String(value))).filter(Number.isFinite);
}

function each(members: Tree | undefined, stateOf: (member: Tree) => string): Part[] | undefined {
  return members && Object.entries(members).map(([name, member]) => [name, stateOf(asTree(member))]);
}

/** The state is a string, or the one key of an object. */
function linkState({ link }: Tree): string {
  const { state } = asTree(link);
  return word(isTree(state) ? Object.keys(state)[0] : state);
}

function linkDiagnostics({ link }: Tree): string {
  const codes = Object.keys(asTree(asTree(link).diagnostics));
  if (codes.length === 0) return "unknown";
  return codes.every((code) => code === "0") ? "ok" : "not_ok";
}

function partsOf(bodies: StatusBodies): Record<NvosPart, Part[] | undefined> {
  const { health, interfaces, environment } = bodies;
  const ports =
    interfaces && Object.fromEntries(Object.entries(interfaces).filter(([, port]) => asTree(port).type === "nvl"));
  const light = environment?.FAN_STATUS;
  return {
    system: health && [[Object.keys(asTree(health.issues)).join(", "), okOrNot(health.status)]],
    application: each(bodies.applications, ({ status }) => okOrNot(status)),
    partition: each(bodies.partitions, (partition) => word(partition.health)),
    port: each(ports, linkState),
    port_diagnostics: each(ports, linkDiagnostics),
    fan: each(bodies.fans, ({ state }) => okOrNot(state)),
    fan_light: environment && (light ? [["FAN_STATUS", okOrNot(asTree(light).state, ["ok", "green"])]] : []),
    temperature: each(bodies.temperatures, ({ state }) => okOrNot(state)),
  };
}

/** `clean` makes the switch's words fit to store. */
export function summariseStatus(bodies: StatusBodies, clean: NvueClient["clean"]): NvosStatus {
  const short = (text: string): string => clean(text).slice(0, MAX_TEXT_LENGTH).toWellFormed();
  const { counts, details }: NvosStatus = { counts: {}, details: { unwell: {} } };
  for (const [kind, parts] of Object.entries(partsOf(bodies)) as [NvosPart, Part[] | undefined][]) {
    if (!parts) continue;
    const states: readonly string[] = NVOS_PARTS[kind];
    const byState = Map.groupBy(parts, ([, state]) => (states.includes(state) ? state : "unknown"));
    counts[kind] = Object.fromEntries([...byState].map(([state, alike]) => [state, alike.length]));
    const unwell = parts.filter(([name, state]) => name && state !== states[0]).slice(0, NAMES_KEPT);
    if (unwell.length > 0) details.unwell[kind] = unwell.map(([name]) => short(name));
  }
  const [degrees, gpus] = [numbers(bodies.temperatures, "current"), numbers(bodies.partitions, "num-gpus")];
  if (degrees.length > 0) details.hottestCelsius = degrees.reduce((a, b) => Math.max(a, b));
  if (gpus.length > 0) details.gpus = gpus.reduce((a, b) => a + b);
  if (typeof bodies.reboot?.reason === "string") details.rebootReason = short(bodies.reboot.reason);
  return { counts, details };
}

/** A path that fails costs only its own part. */
export async function readStatus(client: NvueClient): Promise<NvosStatus> {
  const bodies: StatusBodies = {};
  for (const [name, path] of Object.entries(PATHS) as [keyof StatusBodies, string][]) {
    try {
      const body = await client.read(`${path}rev=operational`);
      if (isTree(body)) bodies[name] = body;
    } catch (error) {
      if (!(error instanceof SwitchFault)) throw error;
      // The other paths would fare no better, and more refusals could lock the account.
      if (error instanceof NoConnection || error.reason === "LoginRefused") break;
    }
  }
  return summariseStatus(bodies, client.clean);
}
