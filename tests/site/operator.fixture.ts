// What the tests of one site do to it, as an operator would, with each request's unused fields left out.
import {
  ListOperationsRequest,
  type MaintenanceAction,
  OperationState,
  RequestMaintenanceRequest,
  SwitchFilter,
} from "@signalbox/proto/api";
import { FaultKind, type JobKind } from "@signalbox/simulator";
import { afterAll, expect } from "vitest";
import { startSite, type TestSwitch } from "../site.fixture.ts";

type Which = { id: string };

/** A change made behind the controller's back is otherwise seen only at its next sweep, two seconds later. */
const SHORT_SWEEP = { switch_state_controller: { controller: { processor_dispatch_interval: "100ms" } } };

export const refusal = (code: number, text: string | RegExp) => ({ code, details: expect.stringMatching(text) });

/** A site that lasts until the end of the file. */
export async function operateSite({ settings = {}, ...options }: Parameters<typeof startSite>[0] = {}) {
  const site = await startSite({ ...options, settings: { ...SHORT_SWEEP, ...settings } });
  afterAll(() => site.stop());
  const { api, sim } = site;
  const rows = async (text: string, ...values: unknown[]) => (await site.servers.db.$client.query(text, values)).rows;

  /** Imports a switch in a rack of its own, after `prepare` has changed its entry or given it faults. */
  async function newSwitch(prepare: (one: TestSwitch) => unknown = () => {}) {
    const rack = await site.newRack(1);
    const [one] = rack.switches;
    await prepare(one);
    await site.importRacks(rack);
    return { ...one, importAgain: () => site.importRacks(rack) };
  }

  async function readySwitch(prepare?: (one: TestSwitch) => unknown) {
    const one = await newSwitch(prepare);
    await site.until(one, { usable: true });
    return one;
  }

  const failJob = ({ mac }: TestSwitch, jobKind: JobKind, times = 1) =>
    sim.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: mac, jobKind, times, message: "the switch said no" });

  async function ask(one: Which, action: MaintenanceAction, options: Partial<RequestMaintenanceRequest> = {}) {
    const request = RequestMaintenanceRequest.create({ filter: site.filter(one), action, ...options });
    return (await api.switches.requestMaintenance(request)).results[0];
  }

  const resumeAll = async (filter: Partial<SwitchFilter>, dryRun = false) =>
    (await api.switches.resumeSwitches({ filter: SwitchFilter.create(filter), dryRun })).results;

  async function endsAs(state: OperationState, operation?: Which) {
    const ended = await site.ended(operation);
    expect(ended?.state, ended?.message).toBe(state);
    return ended?.message;
  }

  return {
    ...site,
    rows,
    newSwitch,
    readySwitch,
    failJob,
    ask,
    resumeAll,
    /** A switch that a failed job of its bring-up has put in Error. */
    async failedSwitch(jobKind: JobKind) {
      const one = await newSwitch((fresh) => failJob(fresh, jobKind));
      await site.until(one, "Error");
      return one;
    },
    /** A switch that stays in Initializing, because its NVOS port has no address. */
    async waitingSwitch() {
      const one = await newSwitch(({ entry }) => delete entry.nvos_ip_address);
      await site.until(one, { explanation: { summary: expect.stringContaining("has no address yet") } });
      return one;
    },
    /** Expected and within the backend's reach, but never discovered, because its BMC reports no serial number. */
    undiscoveredSwitch: () => newSwitch(({ mac }) => sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: mac })),
    holdJobs: ({ mac }: TestSwitch, jobKind: JobKind) =>
      sim.injectFault({ kind: FaultKind.JOB_STUCK, bmcMac: mac, jobKind }),
    cure: ({ mac }: TestSwitch) => sim.clearFaults({ bmcMac: mac }),
    device: ({ mac }: TestSwitch) => sim.getSwitch(mac),
    resume: async ({ id }: Which) => (await resumeAll({ switches: [id] }))[0],
    pause: ({ id }: Which) => api.switches.pauseSwitch({ switch: id, reason: "recabling" }),
    unpause: ({ id }: Which) => api.switches.unpauseSwitch({ switch: id }),
    explain: (name: string) => api.switches.explainSwitch({ switch: name }),
    operation: async (which?: Which) => (await api.operations.getOperation({ id: which?.id ?? "" })).operation,
    operationsOf: async (name: string) =>
      (await api.operations.listOperations(ListOperationsRequest.create({ switch: name }))).operations,
    cancel: async (which?: Which) => (await api.operations.cancelOperation({ id: which?.id ?? "" })).operation,
    /** These two wait for the operation's end, and give its message. */
    succeeds: (operation?: Which) => endsAs(OperationState.SUCCEEDED, operation),
    fails: (operation?: Which) => endsAs(OperationState.FAILED, operation),
    /** Stands in for the minutes that the present state is allowed. */
    outlastSla: ({ id }: Which) =>
      rows(
        "update site.switches set sla_ends_at = now() - interval '1s', due_at = now(), revision = revision + 1 where id = $1",
        id,
      ),
    /** Stands in for the hours that a flash is allowed. */
    async outlastFlash({ mac }: TestSwitch) {
      await rows("update ledger.calls set settles_at = now() where bmc_mac = $1 and settles_at is not null", mac);
      await rows(
        "update site.claims set call = jsonb_set(call, '{heldUntil}', to_jsonb(now())) where bmc_mac = $1",
        mac,
      );
      await rows("update site.operations set due_at = now() where plan->>'bmcMac' = $1 and ended_at is null", mac);
    },
    /** Runs `work` while a fault lasts that would also strike other tests' switches. */
    async during<Result>(fault: Parameters<typeof sim.injectFault>[0], work: () => Promise<Result>) {
      await sim.injectFault(fault);
      try {
        return await work();
      } finally {
        await sim.clearFaults({ kind: fault.kind, bmcMac: fault.bmcMac });
      }
    },
  };
}
