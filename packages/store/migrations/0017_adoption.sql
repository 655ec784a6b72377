ALTER TABLE "site"."rack_history" ADD COLUMN "note" text;--> statement-breakpoint
ALTER TABLE "site"."racks" ADD COLUMN "adoption" jsonb;--> statement-breakpoint
ALTER TABLE "site"."expected_racks" ADD COLUMN "adoption" jsonb;--> statement-breakpoint
ALTER TABLE "site"."expected_switches" ADD COLUMN "adoption" jsonb;--> statement-breakpoint
ALTER TABLE "site"."switch_history" ADD COLUMN "note" text;--> statement-breakpoint
ALTER TABLE "site"."switches" ADD COLUMN "adoption" jsonb;