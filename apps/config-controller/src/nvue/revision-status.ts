// Pure functions that read NVUE's answers about a revision, in each shape that RMS's client takes.
import { asTree, isTree, type Tree } from "@signalbox/nvue";

/** `applied` is transient: a save may replace it before the first poll. */
const APPLIED = ["applied", "applied_and_saved", "auto_save", "auto_saving", "save", "saving", "saved"];
const REJECTED = ["invalid", "ays_fail", "verify_error", "ready_error"];
const FAILED = ["apply_fail", "apply_error", "confirm_fail", "failed", "error"];
/** These say nothing of the result, so what is applied must be read. */
const ENDED = ["inactive", "detached"];
const NO_DIFFERENCE = "config apply executed with no config diff";
const MAX_ISSUE_DEPTH = 8;

export interface RevisionStatus {
  outcome: "working" | "applied" | "rejected" | "failed";
  state: string;
  /** The messages of its issues, in the switch's own words. */
  issues: string[];
  /** The revision that undoes a failed apply. */
  rollback?: string;
}

/** The answer to a new revision is a map from its id to the revision, the id alone, or an object with the id in a field. */
export function newRevisionId(reply: unknown): string | undefined {
  const tree = asTree(reply);
  const keys = Object.keys(tree).filter((key) => isTree(tree[key]));
  const id = isTree(reply) ? (tree["revision-id"] ?? tree.id ?? (keys.length === 1 && keys[0])) : reply;
  return typeof id === "string" || typeof id === "number" ? String(id).trim() || undefined : undefined;
}

/** An issue is an object or bare text. Issues come alone, in lists or in maps. */
function issuesIn(value: unknown, depth = 0): Tree[] {
  if (typeof value === "string") return [{ message: value }];
  if (typeof value !== "object" || value === null || depth > MAX_ISSUE_DEPTH) return [];
  if (isTree(value) && typeof value.message === "string") return [value];
  const { severity, code, data, ...rest } = value as Tree;
  const own = severity || code || data ? [{ severity, code, data }] : [];
  return [...own, ...Object.values(rest).flatMap((part) => issuesIn(part, depth + 1))];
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
  const found = issuesIn(asTree(revision.transition).issue);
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
