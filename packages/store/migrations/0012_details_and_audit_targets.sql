CREATE TABLE "audit"."targets" (
	"entry_id" bigint NOT NULL,
	"target" text NOT NULL,
	"operation_ids" uuid[] NOT NULL,
	CONSTRAINT "targets_target_entry_id_pk" PRIMARY KEY("target","entry_id")
);
--> statement-breakpoint
CREATE TABLE "site"."placements" (
	"id" text PRIMARY KEY NOT NULL,
	"revision" bigint DEFAULT 1 NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."rack_details" (
	"id" text PRIMARY KEY NOT NULL,
	"published" jsonb,
	"version" text NOT NULL,
	"edited" jsonb,
	"metadata_version" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."removed_switches" (
	"sequence" bigserial PRIMARY KEY NOT NULL,
	"id" text NOT NULL,
	"bmc_mac" text,
	"names" text[] NOT NULL,
	"removed_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."switch_details" (
	"id" text PRIMARY KEY NOT NULL,
	"published" jsonb NOT NULL,
	"version" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "audit"."entries" ADD COLUMN "is_indexed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."switches" ADD COLUMN "declared_metadata" jsonb;--> statement-breakpoint
ALTER TABLE "audit"."targets" ADD CONSTRAINT "targets_entry_id_entries_id_fk" FOREIGN KEY ("entry_id") REFERENCES "audit"."entries"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."placements" ADD CONSTRAINT "placements_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."rack_details" ADD CONSTRAINT "rack_details_id_racks_id_fk" FOREIGN KEY ("id") REFERENCES "site"."racks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."switch_details" ADD CONSTRAINT "switch_details_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "targets_entry_id_index" ON "audit"."targets" USING btree ("entry_id");--> statement-breakpoint
CREATE INDEX "placements_due_at_index" ON "site"."placements" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "removed_switches_names_index" ON "site"."removed_switches" USING gin ("names");--> statement-breakpoint
CREATE INDEX "removed_switches_removed_at_index" ON "site"."removed_switches" USING btree ("removed_at");--> statement-breakpoint
CREATE INDEX "entries_unindexed" ON "audit"."entries" USING btree ("id") WHERE not "audit"."entries"."is_indexed";--> statement-breakpoint
CREATE INDEX "operations_members" ON "site"."operations" USING gin (coalesce(nullif("plan"->'members', 'null'), "plan"->'scope')) WHERE "site"."operations"."slot" = 'rack';--> statement-breakpoint
-- Slots that were never read are asked for now, and the others over the next six hours.
INSERT INTO "site"."placements" ("id", "due_at")
SELECT "id", now() + CASE WHEN "slot_number" IS NULL THEN 0 ELSE random() END * interval '6 hours' FROM "site"."switches";--> statement-breakpoint
-- The next relay fills the stream again, so that every switch and rack has an event on its new subjects.
UPDATE "site"."lifecycle_stream" SET "created_at" = NULL;
