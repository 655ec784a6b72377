import { status } from "@grpc/grpc-js";
import type { CallResult, PowerAction } from "@signalbox/model";
import { type NVSwitchResponse, StatusCode, PowerAction as WireAction } from "@signalbox/proto/nsm";
import { codeOf, describeError, powerFailure } from "../answers.ts";
import type { Node } from "../backend.ts";
import type { Link } from "./link.ts";
import { register } from "./register.ts";

/** Connecting twice, registering, and the call itself. */
export const POWER_TIMEOUTS = 4;

const ACTIONS: Record<PowerAction, WireAction> = {
  "power-on": WireAction.ON,
  "power-off": WireAction.FORCE_OFF,
  "graceful-shutdown": WireAction.GRACEFUL_SHUTDOWN,
  restart: WireAction.FORCE_RESTART,
  "graceful-restart": WireAction.GRACEFUL_RESTART,
  "power-cycle": WireAction.POWER_CYCLE,
};

/** `name` is the switch's UUID, or its BMC's address if it was not registered. */
export function readPowerResult(responses: NVSwitchResponse[], name: string): CallResult {
  const own = responses.find(({ uuid, bmcIp }) => uuid === name || bmcIp === name);
  // An action that NSM does not know gets a single entry that names no switch.
  const result = own ?? responses.find((each) => each.status === StatusCode.INVALID_ARGUMENT && !each.uuid);
  if (!result) return { outcome: "unknown", message: "NSM's answer does not say what became of the switch" };
  if (result.status === StatusCode.SUCCESS) return { outcome: "completed", message: "" };
  const message = `NSM: ${result.error || "it gave no reason"}`;
  if (result.status === StatusCode.INVALID_ARGUMENT) return { outcome: "invalid", message };
  if (result.error.startsWith("switch not found")) return { outcome: "rejected", message };
  return /^\w+ failed/.test(result.error) ? powerFailure(message) : { outcome: "unknown", message };
}

/** Rejects only before the power call is sent. */
export async function setPower(link: Link, node: Node, action: PowerAction): Promise<CallResult> {
  const { bmc, nvos } = node;
  if (!bmc) return { outcome: "invalid", message: "NSM needs the address and login of the switch's BMC" };
  // A switch cannot be registered without its NVOS side, and must still be possible to power off.
  const registration = nvos ? await register(await link.open(), node) : undefined;
  if (registration && "outcome" in registration) return registration;
  const naming = registration
    ? { uuids: [registration.uuid], targets: [] }
    : { uuids: [], targets: [{ bmcIp: bmc.ip, bmcCredentials: bmc.login, bmcPort: 0 }] };

  const nsm = await link.open();
  try {
    const { responses } = await nsm.powerControl({ ...naming, action: ACTIONS[action] });
    return readPowerResult(responses, registration?.uuid ?? bmc.ip);
  } catch (error) {
    const outcome = codeOf(error) === status.UNIMPLEMENTED ? "unsupported" : "unknown";
    return { outcome, message: describeError("NSM", error) };
  }
}
