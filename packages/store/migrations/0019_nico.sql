CREATE TABLE "site"."nico_imports" (
	"kind" text NOT NULL,
	"key" text NOT NULL,
	"imported_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "nico_imports_kind_key_pk" PRIMARY KEY("kind","key")
);
--> statement-breakpoint
CREATE TABLE "site"."rotation_records" (
	"bmc_mac" text NOT NULL,
	"family" text NOT NULL,
	"current_version" integer,
	"attempts" integer NOT NULL,
	"last_attempt_at" timestamp with time zone,
	"last_error" text,
	"quarantined_until" timestamp with time zone,
	CONSTRAINT "rotation_records_bmc_mac_family_pk" PRIMARY KEY("bmc_mac","family")
);
--> statement-breakpoint
CREATE TABLE "site"."rotation_targets" (
	"family" text PRIMARY KEY NOT NULL,
	"target_version" integer NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"request" jsonb
);
--> statement-breakpoint
ALTER TABLE "site"."rotation_records" ADD CONSTRAINT "rotation_records_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;