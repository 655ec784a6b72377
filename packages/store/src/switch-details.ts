// Publishes what a switch is called and where it is. Whoever may have changed that says so, and only news is sent.
import { isDeepStrictEqual } from "node:util";
import { formatVersion, nextVersion, type SwitchDetails, stamp } from "@signalbox/model";
import { eq, type SQL, sql } from "drizzle-orm";
import { anyOf, NOW_MICROS, upsertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, objectEvent } from "./outbox.ts";
import { switchDetails } from "./schema/details.ts";
import { expectedSwitches, interfaces, siteOutbox, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";

const NVOS_MAC = sql<string | null>`${expectedSwitches.nvosMacs}[1]`;

function addressOf(mac: SQL): SQL<string | null> {
  return sql`(select port.address from ${interfaces} as port where port.mac = ${mac})`;
}

const selectDetails = selectByKeys((db, keys) =>
  db
    .select({
      details: {
        switch_id: switches.id,
        switch_name: switches.name,
        rack_id: switches.rackId,
        description: switches.description,
        labels: switches.labels,
        serial_number: switches.serialNumber,
        bmc_mac: switches.bmcMac,
        bmc_ip: addressOf(sql`${switches.bmcMac}`),
        nvos_mac: NVOS_MAC,
        nvos_ip: addressOf(NVOS_MAC),
        slot_number: switches.slotNumber,
        tray_index: switches.trayIndex,
        is_primary: switches.isPrimary,
        findings: switches.findings,
      },
      published: switchDetails.published,
      version: switchDetails.version,
      now: NOW_MICROS,
    })
    .from(switches)
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .leftJoin(switchDetails, eq(switchDetails.id, switches.id))
    .where(anyOf(switches.id, keys)),
);

/** `again` sends the event although nothing has changed. `removed` sends the last one, just before the record goes. */
export type DetailsOccasion = "changed" | "again" | "removed";

/** For switches that the caller has locked, after its writes. */
export async function publishSwitchDetails(
  tx: Queryable,
  ids: readonly string[],
  occasion: DetailsOccasion = "changed",
): Promise<void> {
  if (ids.length === 0) return;
  const news = (await selectDetails(tx, ids))
    .filter(({ details, published }) => occasion !== "changed" || !isDeepStrictEqual(details, published))
    .map(({ details, version, now }) => ({
      id: details.switch_id,
      published: details satisfies SwitchDetails,
      version: nextVersion(version ?? formatVersion(0, 0), now),
    }));
  await upsertRows(tx, switchDetails, "id", news);
  const last = occasion === "removed" && { removed: true as const };
  await enqueue(
    tx,
    siteOutbox,
    news.map(({ published, version }) => objectEvent("details", { ...published, ...stamp(version), ...last })),
  );
}
