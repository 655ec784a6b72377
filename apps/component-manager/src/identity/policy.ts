// What is read before each kind of call, and what its operation is told of that (X34). Pure.
import type { Verdict } from "@signalbox/identity";
import { type Action, describeOverride, type Identity, isFlash } from "@signalbox/model";

export interface Check {
  /** Each has a queue of its own, so that a restart does not wait behind the readings of a whole site. */
  purpose: "reset" | "flash" | "power" | "request";
  readsNvos: boolean;
  /** How long the ports are waited for. Without it, as long as the site's settings allow each. */
  limitMs?: number;
  /** Once this has been aborted, a switch that is still in the queue is not read. */
  until?: AbortSignal;
}

/** Undefined for a call that is sent on what is known already. */
export function checkBefore(action: Action): Check | undefined {
  if (action.kind === "factory-reset") return { purpose: "reset", readsNvos: true };
  // These go ahead when a port is silent, since they may be the cure for that, and so do not wait long.
  if (isFlash(action.kind)) return { purpose: "flash", readsNvos: true, limitMs: 15_000 };
  return action.kind === "power" && action.action !== "power-on"
    ? { purpose: "power", readsNvos: false, limitMs: 5_000 }
    : undefined;
}

export function mayRenewBmcCertificate(action: Action): boolean {
  if (action.kind !== "firmware" && action.kind !== "bundle") return false;
  return action.components.length === 0 || action.components.some((name) => /bmc/i.test(name));
}

/** What was read of one switch just before a call. */
export interface Confirmation {
  name: string;
  bmc: Verdict;
  nvos: Verdict | undefined;
  override: Identity["override"];
}

/** SSH takes any host key, so only NVOS's own serial number, or an admin's word, shows which tray it would reset. */
export function allowsSsh({ bmc, nvos, override }: Confirmation): boolean {
  return override !== null || (bmc.kind === "confirmed" && nvos?.kind === "confirmed");
}

/** One note for each port that was not confirmed, however many switches the call is for. */
export function notesFor(action: Action, read: Confirmation[]): string[] {
  const notes = (["bmc", "nvos"] as const).flatMap((port) => {
    const open = read.flatMap(({ name, [port]: verdict }) => (verdict && "why" in verdict ? { name, ...verdict } : []));
    const [first] = open;
    if (!first) return [];
    const names = open.map(({ name }) => name).join(", ");
    const reason = open.length > 1 ? `for ${first.name}, ${first.why}` : first.why;
    return `the ${port.toUpperCase()} of ${names} did not confirm which tray it is (${reason})`;
  });
  if (notes.length === 0) return [];
  const overrides = new Set(read.flatMap(({ override }) => (override ? describeOverride(override) : [])));
  const noSsh = action.kind === "factory-reset" && !read.every(allowsSsh);
  return [...notes, ...overrides, ...(noSsh ? ["RMS was not allowed to reset it over SSH"] : [])];
}
