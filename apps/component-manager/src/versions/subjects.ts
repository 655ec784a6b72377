// What is loaded of a switch in order to read its versions, and what comes of that.
import { type Claim, claimOn, type SwitchRecord, type VersionMap, type VersionSource } from "@signalbox/model";
import {
  type EndpointRecord,
  findEndpoints,
  type IdentityRecord,
  later,
  nowMicros,
  type Queryable,
  readClaims,
  readIdentities,
  readVersions,
  type VersionsRecord,
} from "@signalbox/store";
import { readCalls } from "../jobs/ledger.ts";

export interface VersionSubject extends EndpointRecord {
  record: SwitchRecord;
  identity: IdentityRecord;
  stored: VersionsRecord;
  /** Null unless it is in force. */
  claim: Claim | null;
  /** Nobody saw the end of its last flash, which may therefore still change its versions. */
  mayStillFlash: boolean;
  now: Date;
}

export interface Trouble {
  /** `blocked`: nothing may be asked, or the answer could not be used. `unasked`: the vault did not answer. */
  kind: "silent" | "refused" | "blocked" | "unasked";
  message: string;
}

/** What each source told, and why that is not all. */
export interface Observation {
  found: Partial<Record<VersionSource, VersionMap>>;
  trouble?: Trouble;
}

export async function loadSubjects(db: Queryable, ids: string[]): Promise<(VersionSubject | undefined)[]> {
  // These come first. A flash that is sent later then either shows on the claim, or overtakes the reading.
  const now = later(await nowMicros(db), 0);
  const versions = await readVersions(db, ids);
  const endpoints = await findEndpoints(db, ids);
  const macs = ids.flatMap((id) => endpoints.get(id)?.expected.bmcMac ?? []);
  const [claims, identities] = [await readClaims(db, macs), await readIdentities(db, macs)];
  const keys = [...new Set([...versions.values()].flatMap(({ flashKey }) => flashKey ?? []))];
  const unseen = (keys.length > 0 ? await readCalls(db, keys) : []).filter(
    ({ status, settlesAt }) => ["unknown", "abandoned", "in_flight"].includes(status) && settlesAt && settlesAt > now,
  );
  const mayStillFlash = new Set(unseen.map(({ key, bmcMac }) => `${bmcMac} ${key}`));
  return ids.map((id) => {
    const [stored, endpoint] = [versions.get(id), endpoints.get(id)];
    const mac = endpoint?.expected.bmcMac ?? "";
    const identity = identities.get(mac);
    if (!stored || !endpoint?.record || !identity) return undefined;
    return {
      ...endpoint,
      record: endpoint.record,
      identity,
      stored,
      claim: claimOn(claims, mac).claim,
      mayStillFlash: mayStillFlash.has(`${mac} ${stored.flashKey}`),
      now,
    };
  });
}
