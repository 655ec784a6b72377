// What to say of a switch whose cause of attention lies outside its lifecycle. Pure.
import { type Attention, describeAttention, describeFailedRotation } from "@signalbox/model";
import { alertFault, BACKEND_ADVICE, type Fault, IMPORT_INVENTORY, leakFault } from "../explanation.ts";
import type { SwitchView } from "../storage/switches.ts";
import { bmcAdvice } from "./bmc-advice.ts";

/** Undefined for a cause that the story of its lifecycle already tells. */
export function switchFault(view: SwitchView, attention: Attention): Fault | undefined {
  const { id: switchId, facts, reading } = view;
  const nextAction = { kind: "show-health", switchId } as const;
  switch (attention.cause) {
    case "leak":
      return {
        ...leakFault(facts.alerts, 'Cut its power with "switch power-off --direct", and have the tray inspected.'),
        nextAction,
      };
    case "health": {
      const { what, advice } = alertFault(facts.alerts, attention);
      const found = view.findings.map(
        ({ message }) => `; ${view.adoption ? "adoption" : "bring-up"} found that ${message}`,
      );
      return { what: what + found.join(""), advice, nextAction };
    }
    case "backend":
      return { what: describeAttention("switch", attention), advice: BACKEND_ADVICE };
    case "unreachable":
    case "bmc":
      return reading?.problem ? { what: reading.problem, ...bmcAdvice(switchId, reading) } : undefined;
    case "power_lost":
      return {
        what: "it is powered off, and nobody asked for that",
        advice: "Find out why, and then power it on. If it is meant to be off, power it off from here, or pause it.",
        nextAction: { kind: "power-on", switchId },
      };
    case "rotation": {
      if (!facts.failedRotation) return undefined;
      const { summary, ...advice } = describeFailedRotation(facts.failedRotation, switchId, view.now);
      return { what: summary, ...advice };
    }
    case "wrong_serial":
      return {
        what: `it is not the tray of the inventory: its serial number is ${view.serialNumber}, but ${view.expected?.serialNumber} is expected`,
        advice: "Check which tray is in the slot. If it is the right one, correct the inventory.",
        nextAction: IMPORT_INVENTORY,
      };
    case "resources": {
      const { kind, name, message } = facts.failingResource ?? {};
      return {
        what: `its resource ${kind}/${name} is failing: ${message}`,
        advice: "Cure the cause, or correct the resource.",
        nextAction: { kind: "show-resources", switchId },
      };
    }
    default:
      return undefined;
  }
}
