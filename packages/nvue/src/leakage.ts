// A switch's leak sensors, as NVUE shows them (H20).
import { type NewReport, OWN_SOURCES } from "@signalbox/model";
import { asTree, isTree, type NvueClient } from "./client.ts";
import { SwitchFault } from "./fault.ts";

const PROBE = "NvueLeakage";
/** A tray has six. */
const MAX_SENSORS = 64;
const MAX_NAME_LENGTH = 100;

type Alert = NewReport["alerts"][number];

const failure = (message: string): Alert => ({ id: PROBE, message, classifications: ["Hardware", "SensorFailure"] });

export function unreadableLeakage(why: string): NewReport {
  return { source: OWN_SOURCES.nvueLeaks, successes: [], alerts: [failure(`the leak sensors cannot be read: ${why}`)] };
}

/** `clean` makes the switch's words fit to store. */
export function leakageReport(body: unknown, clean: NvueClient["clean"]): NewReport {
  if (!isTree(body)) return unreadableLeakage("NVUE has no data on them");
  const source = OWN_SOURCES.nvueLeaks;
  const short = (text: string): string => clean(text).slice(0, MAX_NAME_LENGTH).toWellFormed();
  const sensors = Object.entries(body).map(([name, sensor]) => {
    const { state } = asTree(sensor);
    return { name, state: typeof state === "string" ? state.trim().toLowerCase() : "" };
  });
  if (sensors.length === 0) return { source, successes: [{ id: PROBE }], alerts: [] };

  const {
    ok = [],
    leak = [],
    other = [],
  } = Object.groupBy(sensors, ({ state }) => (state === "ok" || state === "leak" ? state : "other"));
  const alerts = [...leak, ...other].slice(0, MAX_SENSORS).map(({ name, state }): Alert => {
    const target = short(name);
    if (state === "leak")
      return { id: PROBE, target, message: `${target} is wet`, classifications: ["Hardware", "Leak"] };
    return { ...failure(`${target} ${state ? `is in the state "${short(state)}"` : "gives no state"}`), target };
  });
  return {
    source,
    successes: ok.slice(0, MAX_SENSORS).map(({ name }) => ({ id: PROBE, target: short(name) })),
    alerts,
  };
}

/** Undefined for an NVOS that does not know the path. */
export async function readLeakage(client: NvueClient): Promise<NewReport | undefined> {
  try {
    return leakageReport(await client.read("/platform/environment/leakage?rev=operational"), client.clean);
  } catch (error) {
    if (error instanceof SwitchFault && error.reason === "Rejected") return undefined;
    throw error;
  }
}
