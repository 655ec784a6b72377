import { listRackHealth, listSwitchHealth } from "@signalbox/client";
import type { HealthKind } from "@signalbox/model";
import type { HealthTarget, ObjectHealth } from "@signalbox/proto/api";
import type { SelectionOptions } from "../kit/options.ts";
import { filterOf } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { naturalOrder } from "../kit/text.ts";
import { rackFilterOf } from "../rack/views.ts";

export function targetOf(kind: HealthKind, name: string): HealthTarget {
  return kind === "switch" ? { switch: name, rackId: "" } : { switch: "", rackId: name };
}

/** In order of rack and name. It throws for a name that nothing has. */
export async function selectedHealth(
  kind: HealthKind,
  session: Session<SelectionOptions>,
  notHealthy = false,
): Promise<ObjectHealth[]> {
  const client = await session.api();
  // A filter of racks passes over an unknown id, so a typing mistake would look like a rack that is well.
  if (kind === "rack") for (const rackId of session.args) await client.racks.getRack({ rackId });
  const found = await Array.fromAsync(
    kind === "switch"
      ? listSwitchHealth(client, filterOf(session), notHealthy)
      : listRackHealth(client, rackFilterOf(session), notHealthy),
  );
  const compare = naturalOrder();
  return found.sort((a, b) => compare(a.rackId, b.rackId) || compare(a.name, b.name));
}
