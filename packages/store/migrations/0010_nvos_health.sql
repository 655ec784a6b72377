CREATE TABLE "site"."leak_power_offs" (
	"id" text PRIMARY KEY NOT NULL,
	"leak_since" timestamp with time zone NOT NULL,
	"revision" integer DEFAULT 1 NOT NULL,
	"state" text DEFAULT 'owed' NOT NULL,
	"tried_at" timestamp with time zone,
	"failures" integer DEFAULT 0 NOT NULL,
	"problem" text,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."nvos_statuses" (
	"id" text PRIMARY KEY NOT NULL,
	"counts" jsonb NOT NULL,
	"details" jsonb NOT NULL,
	"read_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."port_probes" (
	"id" text PRIMARY KEY NOT NULL,
	"ports" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"down_at" timestamp with time zone,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "site"."identities" ADD COLUMN "is_login_refused" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."identities" ADD COLUMN "status_due_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."leak_power_offs" ADD CONSTRAINT "leak_power_offs_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."nvos_statuses" ADD CONSTRAINT "nvos_statuses_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."port_probes" ADD CONSTRAINT "port_probes_id_switches_id_fk" FOREIGN KEY ("id") REFERENCES "site"."switches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "port_probes_due_at_index" ON "site"."port_probes" USING btree ("due_at");