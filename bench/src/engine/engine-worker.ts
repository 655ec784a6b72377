// The real reconciler, store and relay, under a `decide` that only names the next state.
import { awaitLifecycleStream } from "@signalbox/bus";
import { isSwitchEdge, type SwitchState, switchMetricLabels, switchStateLabel, versionTime } from "@signalbox/model";
import { type StateController, startRelay, startStateController } from "@signalbox/reconciler";
import { type ServiceContext, startService } from "@signalbox/service";
import { settingsFrom } from "@signalbox/service/settings";
import { createSwitches, type Database, inTransaction, siteOutbox, timersOf } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { commitSwitchWrites } from "@signalbox/switch-controller/commit";
import { loadSwitchSnapshots, type SwitchSnapshot } from "@signalbox/switch-controller/load";
import { serveRequests } from "./worker-process.ts";

const CREATED_AT_ONCE = 250;
const WAITING = { WaitForComplete: { job_id: "00000000-0000-4000-8000-000000000000" } };
const PATH: SwitchState[] = [
  { state: "created" },
  { state: "initializing", initializing_state: "WaitForOsMachineInterface" },
  { state: "configuring", config_state: { DisableMtls: { disable_mtls: "Start" } } },
  { state: "configuring", config_state: { DisableMtls: { disable_mtls: WAITING } } },
  { state: "configuring", config_state: { ConfigureCertificate: { configure_certificate: "Start" } } },
  { state: "configuring", config_state: { ConfigureCertificate: { configure_certificate: WAITING } } },
  { state: "configuring", config_state: "RotateOsPassword" },
  { state: "fetchinfo" },
  { state: "validating", validating_state: "ValidationComplete" },
  { state: "bomvalidating", bom_validating_state: "BomValidationComplete" },
  { state: "ready" },
  { state: "deleting" },
];
const NEXT = new Map(PATH.map((state, index) => [switchStateLabel(state), PATH[index + 1]]));

function walker(db: Database): StateController<SwitchSnapshot, SwitchState, never, Record<never, never>> {
  return {
    kind: "switch",
    timers: timersOf(db, switches, switches.id),
    load: (ids) => loadSwitchSnapshots(db, ids),
    decide({ record }) {
      const to = NEXT.get(switchStateLabel(record.state));
      return to ? { kind: "move", to } : { kind: "idle" };
    },
    calls: {},
    allows: isSwitchEdge,
    label: switchStateLabel,
    metrics: {
      prefix: "carbide_switches",
      labels: switchMetricLabels,
      enteredAt: ({ record }) => versionTime(record.stateVersion),
    },
    async commit(changes) {
      const writes = changes.map(({ facts: { record }, to, outcome, dueInMs }) => ({
        before: record,
        after: { ...record, state: typeof to === "object" ? to : record.state, outcome },
        moved: to !== undefined,
        dueInMs,
        linkPorts: [],
        suppress: [],
        operations: [],
      }));
      const results = await commitSwitchWrites(db, writes);
      return results.map((result, index) =>
        typeof result === "string" ? result : ({ ...changes[index]?.facts, ...result } as SwitchSnapshot),
      );
    },
  };
}

async function create(db: Database, objects: number): Promise<number> {
  for (let first = 0; first < objects; first += CREATED_AT_ONCE) {
    const found = Array.from({ length: Math.min(CREATED_AT_ONCE, objects - first) }, (_, index) => {
      const id = `object-${first + index}`;
      return { id, name: id, description: "", labels: {}, serialNumber: id, bmcMac: null, rackId: null };
    });
    await inTransaction(db, (tx) => createSwitches(tx, found));
  }
  return objects;
}

await serveRequests(async (siteFile: Record<string, unknown>) => {
  const { settings } = settingsFrom(siteFile, "engine");
  const started = Promise.withResolvers<ServiceContext>();
  await startService("switch-controller", settings, async (context) => started.resolve(context));
  const { db, bus, log } = await started.promise;
  startRelay(db, siteOutbox, bus, log);
  await awaitLifecycleStream(bus);
  startStateController(walker(db), { bus, log, timing: settings.switch_state_controller.controller });
  return ({ objects }: { objects: number }) => create(db, objects);
});
