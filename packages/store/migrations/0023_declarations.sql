CREATE TABLE "site"."declarations" (
	"id" text PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"spec" jsonb NOT NULL,
	"generation" integer NOT NULL,
	"changed_by" text NOT NULL,
	"changed_at" timestamp with time zone NOT NULL,
	"pause" jsonb,
	"is_annotated" boolean NOT NULL,
	"apply_set" text,
	"selector" jsonb
);
--> statement-breakpoint
CREATE TABLE "site"."drift_repairs" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"bmc_mac" text NOT NULL,
	"switch_name" text NOT NULL,
	"rack_id" text,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"generation" integer NOT NULL,
	"fields" jsonb NOT NULL,
	"found_at" timestamp with time zone NOT NULL,
	"repaired_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."match_requests" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"bmc_mac" text NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."selector_gaps" (
	"bmc_mac" text NOT NULL,
	"declaration_id" text NOT NULL,
	"reason" text NOT NULL,
	"message" text NOT NULL,
	"since" timestamp with time zone NOT NULL,
	CONSTRAINT "selector_gaps_bmc_mac_declaration_id_pk" PRIMARY KEY("bmc_mac","declaration_id")
);
--> statement-breakpoint
ALTER TABLE "site"."resources" ADD COLUMN "apply_set" text;--> statement-breakpoint
ALTER TABLE "site"."resources" ADD COLUMN "declaration_id" text;--> statement-breakpoint
ALTER TABLE "site"."resources" ADD COLUMN "drift" jsonb;--> statement-breakpoint
ALTER TABLE "site"."selector_gaps" ADD CONSTRAINT "selector_gaps_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."selector_gaps" ADD CONSTRAINT "selector_gaps_declaration_id_declarations_id_fk" FOREIGN KEY ("declaration_id") REFERENCES "site"."declarations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "declarations_rack" ON "site"."declarations" USING btree (("selector"->>'rack'));--> statement-breakpoint
CREATE INDEX "drift_repairs_bmc_mac_id_index" ON "site"."drift_repairs" USING btree ("bmc_mac","id");--> statement-breakpoint
CREATE INDEX "drift_repairs_rack_id_id_index" ON "site"."drift_repairs" USING btree ("rack_id","id");--> statement-breakpoint
CREATE INDEX "drift_repairs_repaired_at_index" ON "site"."drift_repairs" USING btree ("repaired_at");--> statement-breakpoint
CREATE INDEX "match_requests_bmc_mac_index" ON "site"."match_requests" USING btree ("bmc_mac");--> statement-breakpoint
CREATE INDEX "match_requests_due_at_index" ON "site"."match_requests" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "selector_gaps_declaration_id_index" ON "site"."selector_gaps" USING btree ("declaration_id");--> statement-breakpoint
ALTER TABLE "site"."resources" ADD CONSTRAINT "resources_declaration_id_declarations_id_fk" FOREIGN KEY ("declaration_id") REFERENCES "site"."declarations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "resources_declaration_id_index" ON "site"."resources" USING btree ("declaration_id") WHERE "site"."resources"."declaration_id" is not null;--> statement-breakpoint
CREATE INDEX "resources_apply_set_index" ON "site"."resources" USING btree ("apply_set") WHERE "site"."resources"."apply_set" is not null;--> statement-breakpoint
CREATE INDEX "resources_hostname" ON "site"."resources" USING btree (("spec"->>'hostname'));