import { boolean, text } from "drizzle-orm/pg-core";
import { site } from "./site.ts";

/**
 * One row, or none on a site that does not hold work after a failover (X35). Written by the component manager, and by a
 * restore.
 */
export const timeline = site.table("timeline", {
  id: boolean().primaryKey().default(true),
  /** The timeline whose commits are known to be complete, or whose losses have been dealt with. */
  known: text().notNull(),
});
