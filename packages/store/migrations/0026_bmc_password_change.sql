ALTER TABLE "gateway"."bmcs" ADD COLUMN "is_changing" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "gateway"."bmcs" ADD COLUMN "unanswered" integer DEFAULT 0 NOT NULL;