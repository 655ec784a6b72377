import { metrics } from "@opentelemetry/api";
import {
  cannot,
  isHeldToSla,
  isSwitchEdge,
  type SwitchState,
  switchMetricLabels,
  switchStateLabel,
  versionTime,
} from "@signalbox/model";
import type { Change, StateController } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { profileOf, type Settings } from "@signalbox/service/settings";
import { requestTraceparents, timersOf } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { switchCalls } from "./calls.ts";
import { commitSwitchWrites, type SwitchWrite } from "./commit.ts";
import { decide } from "./decide.ts";
import { BMC_RESULTS, type Patch, type Policy, type SwitchCalls, type SwitchFacts } from "./decision.ts";
import { loadSwitchSnapshots } from "./load.ts";
import { afterRotation, writeFor } from "./progress.ts";
import { turnGranter } from "./turns.ts";

export function policyOf(settings: Settings): Policy {
  return {
    hasComponentManager: settings.component_manager !== undefined,
    mtlsServices: settings.switch_state_controller.switch_mtls_services,
    bindsMtls: !cannot(settings.component_manager?.nv_switch_backend, "rack-certificate"),
    attempts: settings.signalbox.switch.attempts,
    enforcesChecks: settings.signalbox.validation.mode === "enforce",
    allowedHardware: (profileId) => profileOf(settings, profileId)?.rack_capabilities.switch,
    dhcpPrefixes: settings.signalbox.dhcp.prefixes,
    rotation: {
      isEnabled: {
        bmc: settings.bmc_rotation_enabled,
        nvos: !cannot(settings.component_manager?.nv_switch_backend, "new-password"),
      },
      quarantineMs: settings.signalbox.rotation.quarantine,
    },
  };
}

export function switchMachine(context: ServiceContext): StateController<SwitchFacts, SwitchState, Patch, SwitchCalls> {
  const { db, settings } = context;
  const policy = policyOf(settings);
  const grant = turnGranter(context);
  const bmcResults = metrics
    .getMeter("switch-controller")
    .createCounter("carbide_bmc_credential_rotation_results", { description: "Rotations of BMC passwords, by result" });
  for (const result of BMC_RESULTS) bmcResults.add(0, { result });
  return {
    kind: "switch",
    timers: timersOf(db, switches, switches.id),
    traceparents: (ids) => requestTraceparents(db, ids),
    decide,
    calls: switchCalls(context),
    deviceCalls: [
      "submit",
      "resetBmc",
      "changeBmcPassword",
      "inspectBmc",
      "getPlacement",
      "readService",
      "checkPassword",
    ],
    isHeldToSla,
    allows: isSwitchEdge,
    label: switchStateLabel,
    metrics: {
      prefix: "carbide_switches",
      labels: switchMetricLabels,
      enteredAt: ({ record }) => versionTime(record.stateVersion),
    },
    async load(ids) {
      const snapshots = await loadSwitchSnapshots(db, ids);
      return snapshots.map((loaded) => loaded && { ...loaded, policy });
    },
    async commit(changes) {
      const writes = changes.map(writeFor);
      const results = await commitSwitchWrites(db, writes);
      for (const [index, { bmcResult }] of writes.entries())
        if (bmcResult && typeof results[index] === "object") bmcResults.add(1, { result: bmcResult });
      if (writes.some(({ turn }) => turn)) await grant();
      return results.map((result, index) => {
        const { facts } = changes[index] as Change<SwitchFacts, SwitchState, Patch>;
        return typeof result === "string"
          ? result
          : { ...afterRotation(facts, writes[index] as SwitchWrite), ...result };
      });
    },
  };
}
