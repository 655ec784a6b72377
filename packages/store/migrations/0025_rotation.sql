CREATE TABLE "site"."rotation_turns" (
	"switch_id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"is_urgent" boolean DEFAULT false NOT NULL,
	"granted_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "current_per_switch" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "password_set_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "staged_version" integer;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "staged_per_switch" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "job_id" text;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "failures" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "last_error_code" text;--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD COLUMN "forced" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rotation_targets" ADD COLUMN "per_switch" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rotation_turns" ADD CONSTRAINT "rotation_turns_switch_id_switches_id_fk" FOREIGN KEY ("switch_id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "rotation_turns_waiting" ON "site"."rotation_turns" USING btree ((not is_urgent),"position") WHERE granted_at is null;--> statement-breakpoint
CREATE INDEX "rotation_turns_granted" ON "site"."rotation_turns" USING btree ("granted_at") WHERE granted_at is not null;--> statement-breakpoint
CREATE INDEX "rotation_records_unsettled" ON "site"."rotation_records" USING btree ("bmc_mac") WHERE staged_version is not null or failures > 0;