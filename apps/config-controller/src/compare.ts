// Compares specs that need not be stored with a switch. Each kind decides as usual, but only its readings are answered.
import type { BusService } from "@signalbox/bus";
import { type Difference, foreignText } from "@signalbox/model";
import { SwitchFault } from "@signalbox/nvue";
import { whyPaused } from "@signalbox/paused";
import type { ComparisonServiceService, SpecComparison } from "@signalbox/proto/internal";
import { isSwitchKind } from "@signalbox/resources";
import { type Queryable, type ResourceSwitch, readResourceSwitch } from "@signalbox/store";
import { offsetOf } from "./decide.ts";
import type { KindFacts, ResourceDecision } from "./kind.ts";
import { CONTROLLERS } from "./kinds/index.ts";
import type { Readings } from "./readings.ts";
import type { Sessions } from "./sessions.ts";

const UNSAVED: Difference = { path: "saved", beforeJson: "false", afterJson: "true" };

const unknown = (reason: string, message: string): SpecComparison => ({
  differences: [],
  reason,
  message: foreignText(message),
});

function factsFor({ bmcMac, device, now }: ResourceSwitch, spec: object): KindFacts<object, object> {
  const fresh = {
    details: null,
    wasReady: false,
    hasRequest: false,
    mayBeUnbound: device?.mayBeUnbound ?? false,
    nextCheckMs: 0,
  };
  // As if the spec had held once, so that the kind reports what differs and does not go on to write.
  return { ...fresh, caller: { id: "", generation: 0 }, spec, knownDrift: [], offset: offsetOf(bmcMac), now };
}

async function differencesOf(
  first: ResourceDecision,
  target: ResourceSwitch,
  readings: Readings,
  signal: AbortSignal,
): Promise<Difference[]> {
  let decision = first;
  while (decision.kind === "call") {
    if (decision.name === "writeConfig") return [UNSAVED];
    if (decision.name === "readCertificate") decision = decision.onReply(await readings.certificate(target));
    else decision = decision.onReply(await readings.config(target, decision.request, signal));
  }
  const { drift, reason = "" } = decision.patch ?? {};
  if (drift) return drift;
  return ["Applied", "Valid"].includes(reason)
    ? []
    : [{ path: "status", beforeJson: JSON.stringify(reason), afterJson: '"Valid"' }];
}

export function comparisonHandlers(
  db: Queryable,
  sessions: Sessions,
  readings: Readings,
): BusService<typeof ComparisonServiceService> {
  async function readable(bmcMac: string): Promise<ResourceSwitch | SpecComparison> {
    const target = await readResourceSwitch(db, bmcMac);
    if (!target) return unknown("Paused", "the switch has been removed");
    const held = whyPaused({ pause: null, device: target.device });
    if (held) return unknown("Paused", held);
    if (target.isInDoubt) return unknown("IdentityInDoubt", "its address may lead to another tray");
    // Each further try would bring the account closer to being locked.
    if (target.hasRefusedLogin) return unknown("LoginRefused", "the switch refused its login when it was last tried");
    return target;
  }

  return {
    compareSwitch({ bmcMac, specs, withinMs }) {
      const signal = AbortSignal.timeout(withinMs);
      const late = unknown("TimedOut", "the time ran out before the switch was read");
      return sessions.limit(async () => {
        let target = signal.aborted ? late : await readable(bmcMac);
        const comparisons: SpecComparison[] = [];
        for (const { kind, specJson } of specs) {
          if (!isSwitchKind(kind)) throw new Error(`this version does not know the kind ${kind}`);
          try {
            if ("bmcMac" in target) {
              const decision = CONTROLLERS[kind](factsFor(target, JSON.parse(specJson)) as never);
              comparisons.push({
                differences: await differencesOf(decision, target, readings, signal),
                reason: "",
                message: "",
              });
            } else comparisons.push(target);
          } catch (error) {
            if (!(error instanceof SwitchFault || signal.aborted)) throw error;
            target = error instanceof SwitchFault && !signal.aborted ? unknown(error.reason, error.message) : late;
            comparisons.push(target);
          }
        }
        return { comparisons };
      });
    },
  };
}
