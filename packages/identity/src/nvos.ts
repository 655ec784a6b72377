// Asks NVOS which tray it is, and stores what that shows.
import { isFiller, type SwitchRecord } from "@signalbox/model";
import type { NvueClient } from "@signalbox/nvue";
import {
  findSerialOwner,
  type IdentityRecord,
  isNews,
  type Queryable,
  recordSightings,
  type Sighting,
  updateRows,
} from "@signalbox/store";
import { identities } from "@signalbox/store/site";
import { judgeSerial, type Verdict } from "./serial.ts";

/** `client` is connected to the identity's NVOS address. Rejects with a SwitchFault if NVOS cannot be read. */
export async function identifyNvos(
  db: Queryable,
  client: NvueClient,
  identity: IdentityRecord,
  record: Pick<SwitchRecord, "serialNumber"> | null,
): Promise<Verdict> {
  const { bmcMac, nvosIp, nvosSerial } = identity;
  const given = (await client.send("GET", "/platform"))["serial-number"];
  const serial = typeof given === "string" ? client.clean(given).trim() : "";
  if (isFiller(serial)) return { kind: "unconfirmed", why: "it reports no serial number" };

  const owner = serial === record?.serialNumber ? undefined : (await findSerialOwner(db, serial, bmcMac))?.name;
  const verdict = judgeSerial("nvos", serial, { tray: record?.serialNumber, port: nvosSerial ?? undefined, owner });
  const doubt =
    verdict.kind === "another" ? { code: "wrongDevice" as const, seen: serial, message: verdict.why } : null;
  const sighting: Sighting = { bmcMac, port: "nvos", address: nvosIp ?? "", doubt };
  if (isNews(sighting, identity)) await recordSightings(db, [sighting]);
  // While the BMC is in doubt, an unknown serial number may well be another tray's.
  const mayEnrol =
    verdict.kind === "confirmed" || (verdict.kind === "unconfirmed" && !identity.bmcDoubt && !identity.addressDoubt);
  if (record && mayEnrol && serial !== nvosSerial)
    await updateRows(db, identities, "bmcMac", [{ bmcMac, nvosSerial: serial }]);
  return verdict;
}
