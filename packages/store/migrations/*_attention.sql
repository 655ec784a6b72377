--> statement-breakpoint
-- Earlier versions did not note why a tray was off, and the ledger forgets. So one that is not on now counts as off on
-- purpose, as does one whose last power call may not have shown in a reading yet.
INSERT INTO "site"."recent_calls" ("bmc_mac", "power", "power_at")
SELECT "bmc_mac", 'off', least("observed_at" - interval '1 millisecond', now()) FROM "site"."explorations"
WHERE "power_state" <> 'on' OR "watch_until" > "observed_at" OR "bmc_mac" IN (
  SELECT "bmc_mac" FROM "ledger"."calls"
  WHERE "action" IN ('power-off', 'graceful-shutdown') AND "status" = 'in_flight');
