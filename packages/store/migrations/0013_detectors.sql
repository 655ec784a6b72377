ALTER TABLE "site"."explorations" ADD COLUMN "sensors_due_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."explorations" ADD COLUMN "detectors" jsonb;