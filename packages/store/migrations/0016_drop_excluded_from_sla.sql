ALTER TABLE "site"."rack_health" DROP COLUMN "excluded_from_sla";--> statement-breakpoint
ALTER TABLE "site"."switch_health" DROP COLUMN "excluded_from_sla";