// What `apply --wait` asks: whether the very generations that it stored have become Ready.
import { type Readiness, resourceConditions } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { ListUnreadyRequest, Unready } from "@signalbox/proto/api";
import type { Queryable, ResourceView } from "@signalbox/store";
import { isUuid, readText } from "../fields.ts";
import { findDeclarations } from "../storage/declarations.ts";
import { findResources } from "../storage/resources.ts";
import { checkLength } from "../switches/selection.ts";
import { ownerTitle } from "./documents.ts";
import { siteKindStatuses } from "./site-kinds.ts";

const MAX_RECEIPTS = 1000;
const MAX_ID_BYTES = 64;
/** These are not tried again for minutes, or need a person. */
const FINAL = new Set(["Untrusted", "ApplyFailed", "LoginRefused", "Rejected", "NotRenewed", "NotInstalled"]);

type Standing = Readiness & Omit<Unready, "receipt"> & { generation: number; changedBy: string };

function standingOf(view: ResourceView, appliedAt: Date): Standing {
  const [, ready] = resourceConditions(view, whyPaused(view), view.now);
  const isFinal = FINAL.has(ready.reason) && view.checkedAt !== null && view.checkedAt >= appliedAt;
  return { ...view, ...ready, switch: ownerTitle(view.owner), isFinal };
}

export async function listUnready(db: Queryable, { receipts, appliedAt }: ListUnreadyRequest): Promise<Unready[]> {
  checkLength("receipts", receipts, MAX_RECEIPTS);
  const ids = receipts.map(({ id }) => readText("receipts.id", id, MAX_ID_BYTES));
  const views = await findResources(db, { ids: ids.filter(isUuid) });
  const standings = new Map(views.map((view) => [view.id, standingOf(view, appliedAt ?? new Date(0))]));
  const declarations = await findDeclarations(db, { ids: ids.filter((id) => !isUuid(id)) });
  const statuses = await siteKindStatuses(db, declarations);
  for (const one of declarations) {
    const status = statuses.get(one.id);
    if (status) standings.set(one.id, { ...one, ...status, switch: "" });
  }

  return receipts.flatMap((receipt): Unready[] => {
    const found = standings.get(receipt.id);
    const over = { receipt, kind: "", name: "", switch: "", ...found, isFinal: true, isAnnotated: false };
    if (!found) return [{ ...over, reason: "Deleted", message: "it has been deleted since" }];
    if (found.generation !== receipt.generation)
      return [{ ...over, reason: "Superseded", message: `${found.changedBy} has changed it since` }];
    return found.status === "True" ? [] : [{ ...found, receipt }];
  });
}
