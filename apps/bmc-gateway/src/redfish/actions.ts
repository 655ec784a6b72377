// The two resets: where to send them, and what the answer means.
import type { CallResult } from "@signalbox/model";
import { NoReply, Unsupported } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import { findManager, findSystem } from "./discovery.ts";
import { at, listAt, stringAt, valueAt } from "./json.ts";
import type { Found } from "./parts.ts";
import { describe, failureOf, findMessage, isBusy, isSuccess, isWebPage } from "./replies.ts";
import { taskFailure } from "./tasks.ts";
import type { Reply } from "./transport.ts";

const RESETS = {
  RESTART_SYSTEM: { owner: "system", find: findSystem, name: "ComputerSystem.Reset", type: "ForceRestart" },
  FACTORY_RESET_BMC: { owner: "manager", find: findManager, name: "Manager.ResetToDefaults", type: "ResetAll" },
};
/** The second is older bmcweb's. */
const PARAMETERS = ["ResetType", "ResetToDefaultsType"];
const NOT_OFFERED = ["ActionNotSupported", "ActionParameterNotSupported", "ActionParameterValueNotInList"];

export type Reset = keyof typeof RESETS;

export interface Action {
  name: string;
  owner: Found;
  target: string;
  body: Record<string, string>;
}

/** The parameter that an action advertises, inline or in its ActionInfo. An empty list of values leaves it to the BMC. */
async function advertised(client: RedfishClient, action: unknown): Promise<{ parameter: string; allowed: unknown[] }> {
  for (const parameter of PARAMETERS) {
    const allowed = listAt(action, `${parameter}@Redfish.AllowableValues`);
    if (allowed.length > 0) return { parameter, allowed };
  }
  const described = listAt(await client.find(stringAt(action, "@Redfish.ActionInfo")), "Parameters");
  for (const parameter of PARAMETERS) {
    const entry = described.find((candidate) => stringAt(candidate, "Name") === parameter);
    if (entry) return { parameter, allowed: listAt(entry, "AllowableValues") };
  }
  return { parameter: "ResetType", allowed: [] };
}

/** Only reads. Another action or type is never put in the place of the one that was asked for. */
export async function planAction(client: RedfishClient, reset: Reset): Promise<Action> {
  const { owner: noun, find, name, type } = RESETS[reset];
  const owner = await find(client);
  if (!owner) throw new Unsupported(`the BMC has no ${noun}, or has several and does not say which is the switch's`);
  const action = at(owner.body, "Actions", `#${name}`);
  const target = stringAt(action, "target");
  if (!target) throw new Unsupported(`the BMC's ${noun} does not offer ${name}`);
  const { parameter, allowed } = await advertised(client, action);
  if (allowed.length > 0 && !allowed.includes(type)) {
    throw new Unsupported(
      `the BMC does not allow ${type} for ${name}, only ${allowed.flatMap((value) => valueAt(value) ?? []).join(", ")}`,
    );
  }
  return { name, owner, target, body: { [parameter]: type } };
}

const unknown = (why: string): CallResult => ({
  outcome: "unknown",
  message: `${why}; it may have been carried out`,
});

export function outcomeOf(name: string, reply: Reply): CallResult {
  const { status } = reply;
  const message = describe(name, reply);
  if (isSuccess(reply)) return isWebPage(reply) ? unknown(message) : { outcome: "completed", message: "" };
  if (status === 405 || status === 501) return { outcome: "unsupported", message };
  if (status === 400)
    return { outcome: NOT_OFFERED.some((id) => findMessage(reply, id)) ? "unsupported" : "failed", message };
  if (isBusy(reply) || (status > 400 && status < 500))
    return { outcome: "rejected", message: failureOf(name, reply).message };
  return unknown(message);
}

/** Throws a BmcError only when the action was certainly not carried out. */
export async function performAction(client: RedfishClient, action: Action, signal: AbortSignal): Promise<CallResult> {
  const { name, owner, target, body } = action;
  let reply: Reply;
  try {
    reply = await client.send({ method: "POST", link: target, body, signal });
  } catch (error) {
    if (error instanceof NoReply) return unknown(error.message);
    throw error;
  }
  const failure = reply.status === 202 && (await taskFailure(client, reply));
  if (failure) return { outcome: "failed", message: `the BMC accepted ${name}, but ${failure}` };
  const result = outcomeOf(name, reply);
  const power = reply.status === 409 && valueAt(owner.body, "PowerState");
  return power ? { ...result, message: `${result.message} (its power state is ${power})` } : result;
}
