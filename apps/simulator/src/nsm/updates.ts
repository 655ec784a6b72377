// NSM's firmware queue: a chain of records for each switch, each moving one step per tick.
import { randomUUID } from "node:crypto";
import { FirmwareUpdateInfo, NVSwitchComponent, UpdateState, UpdateStrategy } from "@signalbox/proto/nsm";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import type { FaultContext } from "../faults.ts";
import { BUNDLES, COMPONENTS, type Component } from "../firmware.ts";
import type { Tray } from "../tray.ts";
import { attempt, TrayError, type World } from "../world.ts";
import { isUuid, type Registry } from "./registry.ts";

export const WIRE_COMPONENT: Record<Component, NVSwitchComponent> = {
  bmc: NVSwitchComponent.NVSWITCH_COMPONENT_BMC,
  cpld: NVSwitchComponent.NVSWITCH_COMPONENT_CPLD,
  bios: NVSwitchComponent.NVSWITCH_COMPONENT_BIOS,
  nvos: NVSwitchComponent.NVSWITCH_COMPONENT_NVOS,
};

type Strategy = "SCRIPT" | "SSH" | "REDFISH";

const viaBmc = (component: Component): boolean => component === "bmc" || component === "bios";

/** The first bundle is all scripts, like NSM's sample; the other uses the two remaining strategies. */
export function strategyOf(bundle: string, component: Component): Strategy {
  if (bundle === "1.0.0") return "SCRIPT";
  return viaBmc(component) ? "REDFISH" : "SSH";
}

function stepsOf(strategy: Strategy, component: Component, position: number): UpdateState[] {
  const { POWER_CYCLE, WAIT_REACHABLE, COPY, UPLOAD, INSTALL, POLL_COMPLETION, VERIFY, CLEANUP } = UpdateState;
  if (strategy === "SCRIPT") return [INSTALL, VERIFY];
  if (strategy === "REDFISH") return [UPLOAD, POLL_COMPLETION, VERIFY];
  const cycle = component === "nvos" && position > 0 ? [POWER_CYCLE] : [];
  return [...cycle, WAIT_REACHABLE, COPY, UPLOAD, INSTALL, VERIFY, CLEANUP];
}

interface Update {
  readonly info: FirmwareUpdateInfo;
  readonly component: Component;
  /** The steps still to come. */
  readonly steps: UpdateState[];
  successor?: Update;
}

const FINAL: UpdateState[] = [UpdateState.COMPLETED, UpdateState.FAILED, UpdateState.CANCELLED];
const unfinished = ({ info }: Update): boolean => !FINAL.includes(info.state);

export class Updates {
  readonly #world: World;
  readonly #registry: Registry;
  readonly #byId = new Map<string, Update>();
  readonly #latest = new Map<string, { chain?: Update[]; single?: Update[] }>();

  constructor(world: World, registry: Registry) {
    this.#world = world;
    this.#registry = registry;
  }

  get(id: string): FirmwareUpdateInfo | undefined {
    const update = this.#byId.get(id);
    return update && this.#report(update);
  }

  switchOf(id: string): string {
    return this.#byId.get(id)?.info.switchUuid ?? "";
  }

  all(): FirmwareUpdateInfo[] {
    return Array.from(this.#byId.values(), (update) => this.#report(update));
  }

  forSwitch(uuid: string): FirmwareUpdateInfo[] {
    return this.#latestOf(uuid).map((update) => this.#report(update));
  }

  /** The new records, or NSM's text for why not. */
  queue(uuid: string, bundle: string, asked: Component[]): FirmwareUpdateInfo[] | string {
    if (!isUuid(uuid)) return `invalid switch UUID: ${uuid}`;
    const versions = BUNDLES.get(bundle);
    if (!versions) return `invalid bundle version: ${bundle}`;
    if (!this.#registry.get(uuid)) return `switch not found: ${uuid}`;
    const active = this.#latestOf(uuid).find(unfinished);
    if (active) return `update already in progress for switch ${uuid}: ${active.info.id}`;

    const { clock, faults } = this.#world;
    const components = asked.length > 0 ? asked : COMPONENTS;
    const isChain = components.length > 1;
    const tray = this.#registry.trayOf(uuid);
    const halfSaved = isChain && faults.strike(FaultKind.NSM_HALF_SAVED_CHAIN, { trays: [tray] });
    const bundleUpdateId = isChain ? randomUUID() : "";
    const chain: Update[] = [];
    for (const [position, component] of (halfSaved ? components.slice(0, 1) : components).entries()) {
      const predecessor = chain.at(-1);
      const strategy = strategyOf(bundle, component);
      const info = FirmwareUpdateInfo.create({
        id: randomUUID(),
        switchUuid: uuid,
        component: WIRE_COMPONENT[component],
        bundleVersion: bundle,
        strategy: UpdateStrategy[strategy],
        state: UpdateState.QUEUED,
        versionFrom: tray?.versions[component],
        versionTo: versions[component],
        createdAt: new Date(clock.now),
        updatedAt: new Date(clock.now),
        bundleUpdateId,
        sequenceOrder: position + 1,
        predecessorId: predecessor?.info.id,
      });
      const update = { info, component, steps: stepsOf(strategy, component, position) };
      if (predecessor) predecessor.successor = update;
      else this.#onNextTick(update);
      chain.push(update);
      this.#byId.set(info.id, update);
    }
    this.#latest.set(uuid, { ...this.#latest.get(uuid), [isChain ? "chain" : "single"]: chain });
    if (tray) tray.record.jobsSubmitted.nsmUpdate++;
    return halfSaved ? "failed to save update: storage error" : chain.map(({ info }) => ({ ...info }));
  }

  cancel(id: string): boolean {
    const update = this.#byId.get(id);
    if (!update || !unfinished(update)) return false;
    this.#cancelFrom(update, "cancelled by request");
    return true;
  }

  forget(): void {
    this.#byId.clear();
    this.#latest.clear();
  }

  #latestOf(uuid: string): Update[] {
    const { chain = [], single = [] } = this.#latest.get(uuid) ?? {};
    return [...chain, ...single];
  }

  #occasion({ info }: Update): FaultContext {
    return { trays: [this.#registry.trayOf(info.switchUuid)], jobKind: JobKind.NSM_UPDATE };
  }

  #report(update: Update): FirmwareUpdateInfo {
    const garbled = this.#world.faults.strike(FaultKind.JOB_UNKNOWN_STATE, this.#occasion(update));
    return { ...update.info, state: garbled ? UpdateState.UNRECOGNIZED : update.info.state };
  }

  #move({ info }: Update, state: UpdateState, errorMessage = ""): void {
    Object.assign(info, { state, errorMessage, updatedAt: new Date(this.#world.clock.now) });
  }

  #cancelFrom(first: Update | undefined, reason: string): void {
    for (let update = first; update && unfinished(update); update = update.successor) {
      this.#move(update, UpdateState.CANCELLED, reason);
    }
  }

  #onNextTick(update: Update): void {
    this.#world.clock.after(this.#world.duration(JobKind.NSM_UPDATE), () => this.#step(update));
  }

  #step(update: Update): void {
    if (!this.#byId.has(update.info.id) || !unfinished(update)) return;
    const next = update.steps[0] ?? UpdateState.COMPLETED;

    const stuck = next === UpdateState.VERIFY && this.#world.faults.strike(FaultKind.JOB_STUCK, this.#occasion(update));
    if (stuck) {
      stuck.onClear.push(() => this.#step(update));
      return;
    }
    const error = attempt(() => this.#enter(next, update));
    if (error) {
      this.#move(update, UpdateState.FAILED, error.message);
      this.#cancelFrom(update.successor, "cancelled because an earlier update failed");
      return;
    }
    update.steps.shift();
    this.#move(update, next);
    const following = next === UpdateState.COMPLETED ? update.successor : update;
    if (following) this.#onNextTick(following);
  }

  /** Does to the tray what reaching this step implies. Throws a TrayError. */
  #enter(step: UpdateState, update: Update): void {
    const { clock, faults } = this.#world;
    const { info, component } = update;
    if (step === UpdateState.POWER_CYCLE) this.#open(info.switchUuid, "bmc").power("PowerCycle", clock.now);
    if (step !== UpdateState.VERIFY) return;

    const fails = faults.strike(FaultKind.JOB_FAILS, this.#occasion(update));
    if (fails) throw new TrayError("unreachable", fails.message || "simulated failure");
    const tray = this.#open(info.switchUuid, viaBmc(component) ? "bmc" : "nvos");
    const wrong = faults.strike(FaultKind.NSM_WRONG_VERSION, { trays: [tray] });
    info.versionActual = wrong ? tray.versions[component] : info.versionTo;
    tray.flash([[component, info.versionActual]], clock.now);
  }

  #open(uuid: string, side: "bmc" | "nvos"): Tray {
    const { ipAddress = "", credentials } = this.#registry.get(uuid)?.[side] ?? {};
    if (!credentials) throw new TrayError("unauthenticated", `no ${side} credentials are stored`);
    return side === "bmc" ? this.#world.openBmc(ipAddress, credentials) : this.#world.openNvos(ipAddress, credentials);
  }
}
