CREATE TABLE "site"."rack_manifests" (
	"rack_id" text NOT NULL,
	"part" text NOT NULL,
	"applied" jsonb NOT NULL,
	CONSTRAINT "rack_manifests_rack_id_part_pk" PRIMARY KEY("rack_id","part")
);
--> statement-breakpoint
ALTER TABLE "site"."rollout_racks" ADD COLUMN "wave" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rollout_racks" ADD COLUMN "reason" text;--> statement-breakpoint
ALTER TABLE "site"."rollout_racks" ADD COLUMN "asked_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."rollout_racks" ADD COLUMN "before" jsonb;--> statement-breakpoint
ALTER TABLE "site"."rollout_racks" ADD COLUMN "is_accepted" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "waves" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "window" jsonb;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "soak_ms" bigint;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "skips_current" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "rollback_of" uuid;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "pause" jsonb;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "stop" jsonb;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "waiting_for" jsonb;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "wave" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "soak_ends_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."rollouts" ADD COLUMN "check_began_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."rack_manifests" ADD CONSTRAINT "rack_manifests_rack_id_racks_id_fk" FOREIGN KEY ("rack_id") REFERENCES "site"."racks"("id") ON DELETE cascade ON UPDATE no action;