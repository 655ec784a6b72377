CREATE TABLE "site"."switch_versions" (
	"id" text PRIMARY KEY NOT NULL,
	"observed" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"published" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"event_version" text,
	"wanted_at" timestamp with time zone DEFAULT now() NOT NULL,
	"asked_at" timestamp with time zone,
	"problem" text,
	"failures" integer DEFAULT 0 NOT NULL,
	"flashes" integer DEFAULT 0 NOT NULL,
	"flash_key" text,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "site"."switch_versions" ADD CONSTRAINT "switch_versions_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "switch_versions_due_at_index" ON "site"."switch_versions" USING btree ("due_at");--> statement-breakpoint
-- The switches that a site already has are read over the next few minutes, a rack at a time.
INSERT INTO "site"."switch_versions" ("id", "wanted_at", "due_at")
SELECT "id", date_trunc('milliseconds', now()), now() + (dense_rank() OVER (ORDER BY "rack_id") - 1) * interval '250 milliseconds'
FROM "site"."switches";
