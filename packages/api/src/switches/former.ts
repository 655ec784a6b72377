// Finds a switch for a question about its past, which may be asked after it has been removed.
import { status } from "@grpc/grpc-js";
import { isSwitchId } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import { findRemovedSwitches, type Queryable } from "@signalbox/store";
import { switchOrExpected } from "./selection.ts";

/** An expected switch that has never appeared has no id. Of one that version 0.1.0 removed, only the id is known. */
export interface KnownSwitch {
  id?: string;
  bmcMac?: string | null;
}

/** A switch that exists goes first, then the last one of that name to be removed, and then an expected one. */
export async function switchEverKnown(db: Queryable, name: string): Promise<KnownSwitch> {
  const found = await switchOrExpected(db, name).catch((error: unknown) => {
    if (error instanceof RpcError && error.code === status.NOT_FOUND) return error;
    throw error;
  });
  if ("state" in found) return found;
  const [removed] = await findRemovedSwitches(db, name);
  if (removed) return removed;
  if (!(found instanceof RpcError)) return { bmcMac: found.bmcMac };
  if (isSwitchId(name)) return { id: name };
  throw found;
}
