CREATE TABLE "site"."policies" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"manifest_name" text NOT NULL,
	"declared_generation" integer NOT NULL,
	"stop" jsonb,
	"rollout" jsonb,
	"readiness" jsonb,
	"checked_digest" text,
	"checked_at" timestamp with time zone,
	"seen_rollback" bigint NOT NULL,
	"revision" bigint DEFAULT 1 NOT NULL,
	"due_at" timestamp with time zone DEFAULT now(),
	CONSTRAINT "policies_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "site"."policy_racks" (
	"policy_id" text NOT NULL,
	"rack_id" text NOT NULL,
	"match" text NOT NULL,
	"standing" text NOT NULL,
	"detail" text NOT NULL,
	"problem" text,
	"operation_id" uuid,
	"updates" integer NOT NULL,
	"is_unproven" boolean NOT NULL,
	CONSTRAINT "policy_racks_policy_id_rack_id_pk" PRIMARY KEY("policy_id","rack_id")
);
--> statement-breakpoint
ALTER TABLE "site"."policies" ADD CONSTRAINT "policies_id_declarations_id_fk" FOREIGN KEY ("id") REFERENCES "site"."declarations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."policy_racks" ADD CONSTRAINT "policy_racks_policy_id_policies_id_fk" FOREIGN KEY ("policy_id") REFERENCES "site"."policies"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "policy_racks_rack_id_index" ON "site"."policy_racks" USING btree ("rack_id") WHERE "site"."policy_racks"."problem" is not null;