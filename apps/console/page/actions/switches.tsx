import type { Expected, MaintenanceAction, RequestResult } from "@signalbox/proto/api";
import { call, type Json } from "../data/api.ts";
import { count, figure } from "../kit/text.ts";
import type { Action, Plan } from "./dialog.tsx";

export interface Target {
  id: string;
  name: string;
}

type Results = Json<RequestResult>[];
type Asked = { filter: { switches: string[] }; dryRun?: boolean; requestId?: string; expected?: Partial<Expected> };
type Request = (asked: Asked) => Promise<{ results: Results }>;

const MAX_LINES = 8;

const nameOf = (results: Results): string =>
  results.length === 1 ? (results[0]?.switchName ?? "") : count(results.length, "switch");

function describe(results: Results): string[] {
  const alike = Map.groupBy(results, ({ refusal, plan }) => (refusal ? `refused, because ${refusal}` : plan));
  const lines = [...alike].map(([what, those]) => `${nameOf(those)}: ${what}`);
  return lines.length > MAX_LINES
    ? [...lines.slice(0, MAX_LINES), `and ${figure(lines.length - MAX_LINES)} more`]
    : lines;
}

/** Exactly the switches that the dry run accepted are then asked for. */
async function planned(ids: string[], request: Request): Promise<Plan> {
  const { results } = await request({ filter: { switches: ids }, dryRun: true });
  const willing = results.filter(({ refusal }) => !refusal).map(({ switchId, stepId }) => ({ switchId, stepId }));
  async function carryOut(requestId: string): Promise<string> {
    const filter = { switches: willing.map(({ switchId }) => switchId) };
    const answers = (await request({ filter, requestId, expected: { switches: willing } })).results;
    if (answers.some(({ refusal }) => refusal)) throw new Error(describe(answers).join("; "));
    return `Accepted for ${describe(answers).join("; ")}`;
  }
  return { lines: describe(results), carryOut: willing.length > 0 ? carryOut : undefined };
}

export function resume(targets: Target[]): Action {
  return {
    verb: "Resume",
    title: `Resume ${targets.length === 1 ? targets[0]?.name : count(targets.length, "switch")}`,
    consequence: "A switch goes back to the step that failed. Cure the cause first, or it will fail again.",
    plan: () =>
      planned(
        targets.map(({ id }) => id),
        (asked) => call("resumeSwitches", asked),
      ),
  };
}

const POWER: [action: MaintenanceAction, name: string, detail: string][] = [
  ["MAINTENANCE_ACTION_GRACEFUL_RESTART", "Restart", "NVOS shuts down first"],
  ["MAINTENANCE_ACTION_RESTART", "Force a restart", "At once"],
  ["MAINTENANCE_ACTION_GRACEFUL_SHUTDOWN", "Shut down", "NVOS shuts down, and the power stays off"],
  ["MAINTENANCE_ACTION_POWER_OFF", "Cut the power", "At once, and it stays off"],
  ["MAINTENANCE_ACTION_POWER_ON", "Power on", ""],
];

export function power({ id, name }: Target, isOff: boolean): Action {
  return {
    verb: "Send",
    title: `Power of ${name}`,
    consequence: "While the switch is off or restarting, the NVLink traffic through it stops.",
    isDisruptive: true,
    fields: POWER.map(([action, label, detail]) => (
      <label key={action} class="choice">
        <input
          type="radio"
          name="action"
          value={action}
          defaultChecked={action === (isOff ? "MAINTENANCE_ACTION_POWER_ON" : "MAINTENANCE_ACTION_GRACEFUL_RESTART")}
        />
        {label} <span class="quiet">{detail}</span>
      </label>
    )),
    plan: (form) =>
      planned([id], (asked) =>
        call("requestMaintenance", { ...asked, action: form.get("action") as MaintenanceAction }),
      ),
  };
}

export function renewCertificate({ id, name }: Target): Action {
  return {
    verb: "Renew",
    title: `Renew the certificate of ${name}`,
    consequence:
      "The certificates are installed again. The switch is not usable meanwhile, and is left in Error if that fails.",
    isDisruptive: true,
    plan: () =>
      planned([id], (asked) => call("requestMaintenance", { ...asked, action: "MAINTENANCE_ACTION_CERTIFICATE" })),
  };
}

export function decommission({ id, name }: Target): Action {
  return {
    verb: "Decommission",
    title: `Decommission ${name}`,
    consequence:
      "All its configuration and credentials are erased beyond recovery. Once started, this cannot be cancelled.",
    isDisruptive: true,
    nameToType: name,
    plan: () => planned([id], (asked) => call("decommissionSwitches", asked)),
  };
}
