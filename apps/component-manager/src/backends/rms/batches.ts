// Which nodes can share a call, and how long it may take.
import { hash } from "node:crypto";
import type { BackendAction, Node } from "../backend.ts";

const isRackWide = ({ kind }: BackendAction): boolean => kind === "rack-certificate" || kind === "fabric";

export function batchLimit(action: BackendAction): number {
  if (isRackWide(action)) return Number.MAX_SAFE_INTEGER;
  // A lost reply must leave only one switch in doubt, since a reset is never repeated.
  if (action.kind === "factory-reset") return 1;
  // RMS goes from BMC to BMC, so one that hangs delays all those behind it.
  return action.kind === "power" ? 4 : 64;
}

/** What a request says once for all its nodes, though it is taken from them. */
export function sharedPart(action: BackendAction, { rackId, nvos, newPassword }: Node): string {
  if (action.kind === "password" || action.kind === "first-password" || action.kind === "new-password")
    return JSON.stringify([nvos?.login.username, newPassword ?? nvos?.login.password]);
  return action.kind === "firmware" || action.kind === "image" || isRackWide(action) ? (rackId ?? "") : "";
}

export const batchKey = (action: BackendAction, node: Node): string =>
  hash("sha256", JSON.stringify([action, sharedPart(action, node)]), "base64");

/** A call's deadline, in call timeouts. */
export function timeoutsFor({ kind }: BackendAction, nodes: number): number {
  // These two reach every switch before they answer.
  if (kind === "power" || kind === "fabric") return nodes;
  return kind === "firmware" || kind === "image" ? 3 : 1;
}
