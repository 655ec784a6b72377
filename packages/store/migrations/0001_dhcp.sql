CREATE TABLE "site"."bmc_suppressions" (
	"mac" text NOT NULL,
	"subsystem" text NOT NULL,
	"source" text NOT NULL,
	"id" bigserial NOT NULL,
	"reason" text NOT NULL,
	"requested_at" timestamp with time zone DEFAULT now() NOT NULL,
	"acknowledged_at" timestamp with time zone,
	"loaded_by" text[] DEFAULT '{}' NOT NULL,
	"loaded_at" timestamp with time zone,
	CONSTRAINT "bmc_suppressions_mac_subsystem_source_pk" PRIMARY KEY("mac","subsystem","source"),
	CONSTRAINT "bmc_suppressions_id_unique" UNIQUE("id")
);
--> statement-breakpoint
CREATE TABLE "site"."dhcp_followers" (
	"server" text PRIMARY KEY NOT NULL,
	"live_until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."leases" (
	"mac" text PRIMARY KEY NOT NULL,
	"address" text NOT NULL,
	"hostname" text NOT NULL,
	"server" text NOT NULL,
	"expires_at" timestamp with time zone,
	"reported_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."probes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"bmc_mac" text NOT NULL,
	"ends_by" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE INDEX "bmc_suppressions_unacknowledged" ON "site"."bmc_suppressions" USING btree ("subsystem") WHERE "site"."bmc_suppressions"."acknowledged_at" is null;--> statement-breakpoint
CREATE INDEX "leases_address_index" ON "site"."leases" USING btree ("address");--> statement-breakpoint
CREATE INDEX "probes_bmc_mac_index" ON "site"."probes" USING btree ("bmc_mac");