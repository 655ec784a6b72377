// Work that no call opened directly, told as entries of the audit record: a rack's turn in a rollout, and what
// Signalbox begins by itself. The controllers that open it cannot write the record, so it is read from the operations.
import { identifyManifest, type ManifestIdentity } from "@signalbox/manifest";
import type { Cycle, DirectPlan } from "@signalbox/model";
import type { AuditEntry } from "@signalbox/proto/api";
import type { OperationRecord, Queryable } from "@signalbox/store";
import { manifests } from "@signalbox/store/site";
import { eq } from "drizzle-orm";

function digestsOf({ slot, plan }: OperationRecord): string[] {
  const cycle = slot === "rack" ? (plan as Cycle).plan : undefined;
  const steps = slot === "direct" ? ((plan as DirectPlan | null)?.steps ?? []) : [];
  const refs = [cycle?.firmware?.manifest, cycle?.nvos?.manifest, ...steps];
  return [...new Set(refs.flatMap((ref) => (ref && "digest" in ref ? ref.digest : [])))];
}

/** One at a time, since each may have megabytes. One that retention has deleted is known by its digest alone. */
async function identify(db: Queryable, digests: string[]): Promise<Map<string, Partial<ManifestIdentity>>> {
  const found = new Map<string, Partial<ManifestIdentity>>();
  for (const digest of new Set(digests)) {
    const [stored] = await db.select({ body: manifests.body }).from(manifests).where(eq(manifests.digest, digest));
    found.set(digest, { name: stored && identifyManifest(stored.body)?.name, digest });
  }
  return found;
}

export async function operationEntries(
  db: Queryable,
  operations: OperationRecord[],
): Promise<Map<string, Omit<AuditEntry, "operations">>> {
  const known = await identify(db, operations.flatMap(digestsOf));
  return new Map(
    operations.map((operation) => {
      const { id, slot, target, kind, requester, requestedAt: at, parentId } = operation;
      const cycle = slot === "rack" ? (operation.plan as Cycle) : undefined;
      const used = digestsOf(operation).map((digest) => known.get(digest));
      const request = {
        [cycle ? "rack_id" : "switch_id"]: target,
        rollout_id: cycle?.rolloutId,
        finishes_operation_id: parentId ?? undefined,
        activities: cycle?.plan?.selected.filter((activity) => !cycle.plan?.skipped[activity]),
        manifests: used.length > 0 ? used : undefined,
      };
      const texts = { requestJson: JSON.stringify(request), responseJson: JSON.stringify({ operation: { id } }) };
      return [
        id,
        { at, requester, via: "", role: "", method: `operation/${kind}`, result: "OK", message: "", ...texts },
      ];
    }),
  );
}
