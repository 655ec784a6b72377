// What the rest of the product must know about each kind of call. A new kind does not compile without its row here.
import type { ActionKind } from "./call.ts";
import { type OperationKind, POWER_ACTIONS, type PowerAction } from "./operation.ts";

export type Need = "bmc-address" | "bmc-login" | "nvos-address" | "nvos-login";

export const ALL_NEEDS: readonly Need[] = ["bmc-address", "bmc-login", "nvos-address", "nvos-login"];
const NVOS: readonly Need[] = ["nvos-address", "nvos-login"];

export interface ActionTraits {
  /** Completes "the backend cannot …". */
  verb: string;
  /** Whether it can interrupt a workload, and so never goes to a held rack (X43). */
  isDisruptive: boolean;
  /** When a controller sends the call, a gap in these fails its step. */
  required: readonly Need[];
  /** A gap in these is waited out, since by then a rack has taken its switches out of service, or a password is owed. */
  awaited?: readonly Need[];
  /**
   * The setting for how long the call may go on changing the switch when its outcome is unknown (X32). A call without
   * one is over in seconds.
   */
  heldFor?: "firmware_deadline" | "nvos_deadline";
  isFlash?: true;
  /** Power goes through the BMC, and a further update may be the only cure for an NVOS that takes no password. */
  passesOwedPassword?: true;
}

const FLASH = {
  isDisruptive: true,
  required: [],
  awaited: ALL_NEEDS,
  isFlash: true,
  passesOwedPassword: true,
} as const;

export const ACTIONS: Record<ActionKind, ActionTraits> = {
  power: {
    verb: "control power",
    isDisruptive: true,
    required: ["bmc-address", "bmc-login", "nvos-address"],
    passesOwedPassword: true,
  },
  "disable-mtls": { verb: "disable mTLS", isDisruptive: false, required: ["bmc-address", ...NVOS] },
  certificate: { verb: "install certificates", isDisruptive: false, required: ["bmc-address", ...NVOS] },
  bundle: { ...FLASH, verb: "install firmware by the name of a bundle", heldFor: "firmware_deadline" },
  firmware: { ...FLASH, verb: "install firmware from a manifest", heldFor: "firmware_deadline" },
  image: { ...FLASH, verb: "install an NVOS image from a manifest", heldFor: "nvos_deadline" },
  password: { verb: "set NVOS passwords", isDisruptive: false, required: [], awaited: NVOS, passesOwedPassword: true },
  "first-password": {
    verb: "replace the factory's NVOS password",
    isDisruptive: false,
    required: ["bmc-address", ...NVOS],
  },
  "new-password": { verb: "rotate NVOS passwords", isDisruptive: false, required: NVOS },
  "factory-reset": {
    verb: "reset NVOS to factory defaults",
    isDisruptive: true,
    required: ["bmc-address", ...NVOS],
    heldFor: "nvos_deadline",
  },
  "rack-certificate": { verb: "install certificates on a whole rack", isDisruptive: false, required: NVOS },
  fabric: { verb: "configure the NVLink fabric", isDisruptive: true, required: NVOS, awaited: ALL_NEEDS },
};

/** Takes an action's kind, or its name in the ledger. */
export function isFlash(action: string): boolean {
  return ACTIONS[action as ActionKind]?.isFlash === true;
}

/** Takes an action's name in the ledger. One that this version does not know counts as disruptive. */
export function isDisruptiveCall(action: string): boolean {
  return ACTIONS[action as ActionKind]?.isDisruptive ?? true;
}

const POWER = Object.fromEntries(POWER_ACTIONS.map((kind) => [kind, "power"])) as Record<PowerAction, "power">;

/**
 * The gravest call that each kind of operation may make. A resume only takes a switch back to its bring-up. So does a
 * replacement with its new tray: each of its cycles is an operation of its own, which it waits for holds to request.
 */
const GRAVEST_CALLS: Record<OperationKind, ActionKind> = {
  ...POWER,
  certificate: "certificate",
  firmware: "firmware",
  password: "password",
  "bring-up": "disable-mtls",
  resume: "disable-mtls",
  decommission: "factory-reset",
  "rack-maintenance": "fabric",
  "rack-ingestion": "fabric",
  "rack-decommission": "factory-reset",
  replace: "disable-mtls",
};

export function isDisruptiveOperation(kind: OperationKind | "configuration" | "rotation"): boolean {
  return kind !== "configuration" && kind !== "rotation" && isDisruptiveCall(GRAVEST_CALLS[kind]);
}

export function needsOf(kind: ActionKind): readonly Need[] {
  return ACTIONS[kind].awaited ?? ACTIONS[kind].required;
}
