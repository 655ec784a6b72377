// Judges a request by the caller's rights in `PRIVILEGES`, before any backend hears of it.
import { ADMIN_CALLER, foreignText, isSecretOf, PRIVILEGES, secretAt, type VaultRights } from "@signalbox/model";

export type Ask =
  | { action: "read" | "write" | "create" | "delete" | "list" | "oversee"; path: string }
  | { action: "seed"; path: string; sourcePath: string };

function allows(rights: VaultRights, ask: Ask): boolean {
  switch (ask.action) {
    case "oversee":
      return rights.oversees === true;
    case "list":
      return rights.list?.includes(ask.path) === true;
    case "seed": {
      const target = secretAt(ask.path);
      if (!rights.copy || target?.kind !== rights.copy.to) return false;
      return ask.sourcePath === "" || isSecretOf(rights.copy.from, ask.sourcePath, target.bmcMac);
    }
    default:
      return isSecretOf(rights[ask.action] ?? [], ask.path);
  }
}

function describe(ask: Ask): string {
  if (ask.action === "oversee") return "see the record of accesses or the keys";
  const path = `"${foreignText(ask.path)}"`;
  return ask.action === "seed" ? `copy "${foreignText(ask.sourcePath)}" to ${path}` : `${ask.action} ${path}`;
}

/** Undefined when the caller may. */
export function refusalOf(caller: string, ask: Ask): string | undefined {
  if (caller === ADMIN_CALLER || allows(PRIVILEGES[caller]?.vault ?? {}, ask)) return undefined;
  return `${foreignText(caller)} has no right to ${describe(ask)}`;
}
