CREATE TABLE "site"."client_certificates" (
	"name" text NOT NULL,
	"key_id" text NOT NULL,
	"names" jsonb NOT NULL,
	"chain" jsonb NOT NULL,
	"fingerprint" text NOT NULL,
	"subject" text NOT NULL,
	"issuer" text NOT NULL,
	"not_before" timestamp with time zone NOT NULL,
	"not_after" timestamp with time zone NOT NULL,
	"observed_at" timestamp with time zone NOT NULL,
	CONSTRAINT "client_certificates_name_key_id_pk" PRIMARY KEY("name","key_id")
);
--> statement-breakpoint
CREATE TABLE "site"."loaded_certificates" (
	"service" text NOT NULL,
	"replica" text NOT NULL,
	"certificates" jsonb NOT NULL,
	"reported_at" timestamp with time zone NOT NULL,
	CONSTRAINT "loaded_certificates_service_replica_pk" PRIMARY KEY("service","replica")
);
--> statement-breakpoint
CREATE TABLE "site"."switch_certificates" (
	"bmc_mac" text NOT NULL,
	"port" text NOT NULL,
	"fingerprint" text NOT NULL,
	"subject" text NOT NULL,
	"issuer" text NOT NULL,
	"not_before" timestamp with time zone NOT NULL,
	"not_after" timestamp with time zone NOT NULL,
	"observed_at" timestamp with time zone NOT NULL,
	CONSTRAINT "switch_certificates_bmc_mac_port_pk" PRIMARY KEY("bmc_mac","port")
);
--> statement-breakpoint
ALTER TABLE "site"."switch_certificates" ADD CONSTRAINT "switch_certificates_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "switch_certificates_not_after_bmc_mac_port_index" ON "site"."switch_certificates" USING btree ("not_after","bmc_mac","port");