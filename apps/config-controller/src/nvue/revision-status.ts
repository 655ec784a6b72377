// Pure functions that say what a revision's state and issues mean.
import { asTree, type Tree } from "@signalbox/nvue";

/** `applied` is transient: a save may replace it before the first poll. */
const APPLIED = ["applied", "applied_and_saved", "auto_save", "auto_saving", "save", "saving", "saved"];
const REJECTED = ["invalid", "ays_fail", "verify_error", "ready_error"];
const FAILED = ["apply_fail", "apply_error", "confirm_fail", "failed", "error"];
/** These say nothing of the result, so what is applied must be read. */
const ENDED = ["inactive", "detached"];
const NO_DIFFERENCE = "config apply executed with no config diff";

export interface RevisionStatus {
  outcome: "working" | "applied" | "rejected" | "failed";
  state: string;
  /** The messages of its issues, in the switch's own words. */
  issues: string[];
  /** The revision that undoes a failed apply. */
  rollback?: string;
}

function describe({ message, data }: Tree): string {
  const { location, reason } = asTree(data);
  const own = typeof message === "string" ? message : "";
  const more = [location, reason].filter((part) => typeof part === "string" && !own.includes(part)).join(": ");
  return own && more ? `${own} (${more})` : own || more;
}

/** `body` is the revision, bare or under its id. */
export function revisionStatus(body: Tree, id: string): RevisionStatus {
  const revision = id in body ? asTree(body[id]) : body;
  const state = typeof revision.state === "string" ? revision.state : "";
  const found = Object.values(asTree(asTree(revision.transition).issue)).map(asTree);
  const issues = found.map(describe).filter(Boolean);
  if (issues.some((issue) => issue.toLowerCase().includes(NO_DIFFERENCE)))
    return { outcome: "applied", state, issues: [] };
  if (REJECTED.includes(state)) return { outcome: "rejected", state, issues };
  if (FAILED.includes(state) || found.some(({ severity }) => severity === "error")) {
    const target = asTree(found.find(({ code }) => code === "rollback")?.data).rollback_target;
    return { outcome: "failed", state, issues, rollback: typeof target === "string" ? target : undefined };
  }
  return { outcome: APPLIED.includes(state) || ENDED.includes(state) ? "applied" : "working", state, issues };
}
