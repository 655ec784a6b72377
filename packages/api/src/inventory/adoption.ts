// What an import says about adoption (X41).
import type { Adoption } from "@signalbox/model";
import type { ImportInventoryRequest } from "@signalbox/proto/api";
import { invalid } from "../refusals.ts";

/** For every entry of the request. Undefined keeps what is stored. */
export function readIntent({ adopt, bringUp }: ImportInventoryRequest): Adoption | null | undefined {
  if (adopt && bringUp) throw invalid("bring_up", "cannot be given with adopt");
  if (adopt) return { requestedAt: new Date().toISOString() };
  return bringUp ? null : undefined;
}
