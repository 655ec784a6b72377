CREATE TABLE "site"."heartbeats" (
	"name" text PRIMARY KEY NOT NULL,
	"at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."published_attention" (
	"kind" text NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL,
	"rack_id" text,
	"version" text NOT NULL,
	"answer" jsonb,
	"previous_cause" text,
	"cleared_at" timestamp with time zone,
	CONSTRAINT "published_attention_kind_id_pk" PRIMARY KEY("kind","id")
);
--> statement-breakpoint
CREATE TABLE "site"."rack_departures" (
	"rack_id" text NOT NULL,
	"switch_id" text NOT NULL,
	"name" text NOT NULL,
	"bmc_mac" text,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "rack_departures_rack_id_switch_id_pk" PRIMARY KEY("rack_id","switch_id")
);
--> statement-breakpoint
CREATE TABLE "site"."recent_calls" (
	"bmc_mac" text PRIMARY KEY NOT NULL,
	"power" text,
	"power_at" timestamp with time zone,
	"flash_ended_at" timestamp with time zone,
	"refused_since" timestamp with time zone,
	"refused_at" timestamp with time zone,
	"refusal_code" text,
	"backend_address" text
);
--> statement-breakpoint
ALTER TABLE "site"."rack_departures" ADD CONSTRAINT "rack_departures_rack_id_racks_id_fk" FOREIGN KEY ("rack_id") REFERENCES "site"."racks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."recent_calls" ADD CONSTRAINT "recent_calls_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "published_attention_cleared_at_index" ON "site"."published_attention" USING btree ("cleared_at");--> statement-breakpoint
CREATE INDEX "resources_failing" ON "site"."resources" USING btree ("bmc_mac") WHERE (observed_generation = generation
  and conditions @> '[{"type": "Ready", "status": "False"}]' and not conditions @> '[{"reason": "Locked"}]');--> statement-breakpoint
CREATE INDEX "explorations_amiss" ON "site"."explorations" USING btree ("bmc_mac") WHERE (problem_since is not null or needs_operator or not reachable or power_state = 'off');--> statement-breakpoint
-- Earlier versions did not note why a tray was off, and the ledger forgets. So one that is not on now counts as off on
-- purpose, as does one whose last power call may not have shown in a reading yet.
INSERT INTO "site"."recent_calls" ("bmc_mac", "power", "power_at")
SELECT "bmc_mac", 'off', least("observed_at" - interval '1 millisecond', now()) FROM "site"."explorations"
WHERE "power_state" <> 'on' OR "watch_until" > "observed_at" OR "bmc_mac" IN (
  SELECT "bmc_mac" FROM "ledger"."calls"
  WHERE "action" IN ('power-off', 'graceful-shutdown') AND "status" = 'in_flight');
