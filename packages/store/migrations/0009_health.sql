CREATE TABLE "site"."health_history" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"object_id" text NOT NULL,
	"health" jsonb NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"removed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."rack_health" (
	"id" text PRIMARY KEY NOT NULL,
	"reports" jsonb NOT NULL,
	"confirmed" jsonb NOT NULL,
	"version" text NOT NULL,
	"alert_since" timestamp with time zone,
	"leak_since" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."switch_health" (
	"id" text PRIMARY KEY NOT NULL,
	"reports" jsonb NOT NULL,
	"confirmed" jsonb NOT NULL,
	"version" text NOT NULL,
	"alert_since" timestamp with time zone,
	"leak_since" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "site"."rack_health" ADD CONSTRAINT "rack_health_id_racks_id_fk" FOREIGN KEY ("id") REFERENCES "site"."racks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."switch_health" ADD CONSTRAINT "switch_health_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "health_history_object_id_kind_id_index" ON "site"."health_history" USING btree ("object_id","kind","id");--> statement-breakpoint
CREATE INDEX "health_history_removed_at_index" ON "site"."health_history" USING btree ("removed_at") WHERE "site"."health_history"."removed_at" is not null;--> statement-breakpoint
CREATE INDEX "rack_health_unwell" ON "site"."rack_health" USING btree ("id") WHERE coalesce("site"."rack_health"."alert_since", "site"."rack_health"."leak_since") is not null;--> statement-breakpoint
CREATE INDEX "switch_health_unwell" ON "site"."switch_health" USING btree ("id") WHERE coalesce("site"."switch_health"."alert_since", "site"."switch_health"."leak_since") is not null;