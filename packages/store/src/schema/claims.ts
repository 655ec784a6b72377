import type { ClaimedCall, Holder } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { boolean, index, jsonb, text, uuid } from "drizzle-orm/pg-core";
import { site } from "./site.ts";

/**
 * Who is at work on each switch. A row stays when its claim ends, so that whoever asks the gate always has a row to
 * lock. Written by every service that starts or ends work.
 */
export const claims = site.table(
  "claims",
  {
    /** Unlike its id, a switch has this before it is discovered, and keeps it when it is removed and found again. */
    bmcMac: text().primaryKey(),
    /** These two are null while the switch is free. */
    holderId: uuid(),
    holder: jsonb().$type<Omit<Holder, "id">>(),
    isOpen: boolean().notNull().default(false),
    call: jsonb().$type<ClaimedCall>(),
  },
  (table) => [index().on(table.holderId).where(sql`${table.holderId} is not null`)],
);
