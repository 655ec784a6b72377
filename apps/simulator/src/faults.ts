import { type FaultKind, type InjectFaultRequest, JobKind } from "@signalbox/proto/simulator";
import type { Tray } from "./tray.ts";

export interface Fault extends InjectFaultRequest {
  hits: number;
  /** Releases whatever the fault holds. A fault that has used up its `times` still holds until it is cleared. */
  readonly onClear: (() => void)[];
}

/** The call or job that a fault's filters are matched against. */
export interface FaultContext {
  trays?: readonly (Tray | undefined)[];
  jobKind?: JobKind;
  rpc?: string;
  /** Only a fault that names this RPC may strike. */
  onlyByName?: boolean;
  /** For a fault whose message narrows it further. */
  concerns?(fault: Fault): boolean;
}

const EVERY_SWITCH = "";

export class Faults {
  readonly #byKindAndMac = new Map<FaultKind, Map<string, Fault[]>>();

  add(request: InjectFaultRequest): Fault {
    const fault = { ...request, hits: 0, onClear: [] };
    const byMac = this.#byKindAndMac.get(fault.kind) ?? new Map<string, Fault[]>();
    byMac.set(fault.bmcMac, [...(byMac.get(fault.bmcMac) ?? []), fault]);
    this.#byKindAndMac.set(fault.kind, byMac);
    return fault;
  }

  /** Returns the fault that matches this call or job, if any, and uses up one of its `times`. */
  strike(kind: FaultKind, { trays = [], jobKind, rpc, onlyByName, concerns }: FaultContext = {}): Fault | undefined {
    const byMac = this.#byKindAndMac.get(kind);
    if (!byMac) return undefined;
    const fault = [...trays.flatMap((tray) => tray?.spec.bmcMac ?? []), EVERY_SWITCH]
      .flatMap((mac) => byMac.get(mac) ?? [])
      .find(
        (fault) =>
          (fault.times === 0 || fault.hits < fault.times) &&
          (fault.jobKind === JobKind.UNSPECIFIED || fault.jobKind === jobKind) &&
          (fault.rpc === "" ? !onlyByName : fault.rpc === rpc) &&
          (concerns?.(fault) ?? true),
      );
    if (fault) fault.hits++;
    return fault;
  }

  list(): Fault[] {
    return [...this.#byKindAndMac.values()].flatMap((byMac) => [...byMac.values()].flat());
  }

  has(kind: FaultKind): boolean {
    return this.#byKindAndMac.has(kind);
  }

  clear(selected: (fault: Fault) => boolean): Fault[] {
    const cleared = this.list().filter(selected);
    for (const [kind, byMac] of this.#byKindAndMac) {
      for (const [mac, faults] of byMac) {
        const kept = faults.filter((fault) => !selected(fault));
        if (kept.length > 0) byMac.set(mac, kept);
        else byMac.delete(mac);
      }
      if (byMac.size === 0) this.#byKindAndMac.delete(kind);
    }
    for (const release of cleared.flatMap((fault) => fault.onClear)) release();
    return cleared;
  }
}
