CREATE TABLE "site"."identities" (
	"bmc_mac" text PRIMARY KEY NOT NULL,
	"address_doubt" jsonb,
	"bmc_doubt" jsonb,
	"nvos_doubt" jsonb,
	"nvos_serial" text,
	"nvos_problem" text,
	"failures" integer DEFAULT 0 NOT NULL,
	"bmc_flash" jsonb,
	"override" jsonb,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "gateway"."bmcs" ADD COLUMN "spent_flash" text;--> statement-breakpoint
ALTER TABLE "site"."operations" ADD COLUMN "notes" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "site"."identities" ADD CONSTRAINT "identities_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "identities_due_at_index" ON "site"."identities" USING btree ("due_at") WHERE "site"."identities"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "identities_nvos_serial" ON "site"."identities" USING btree ("nvos_serial") WHERE "site"."identities"."nvos_serial" is not null;--> statement-breakpoint
CREATE INDEX "identities_in_doubt" ON "site"."identities" USING btree ("bmc_mac") WHERE coalesce("site"."identities"."address_doubt", "site"."identities"."bmc_doubt", "site"."identities"."nvos_doubt") is not null;--> statement-breakpoint
CREATE INDEX "expected_switches_bmc_ip_index" ON "site"."expected_switches" USING btree ("bmc_ip");--> statement-breakpoint
CREATE INDEX "expected_switches_nvos_ip_index" ON "site"."expected_switches" USING btree ("nvos_ip");--> statement-breakpoint
-- An IPv4 address could be stored in its IPv6 spelling, which hid that two ports had it.
UPDATE "site"."expected_switches" SET
	"bmc_ip" = regexp_replace("bmc_ip", '^::ffff:(?=\d+\.)', ''),
	"nvos_ip" = regexp_replace("nvos_ip", '^::ffff:(?=\d+\.)', '')
WHERE "bmc_ip" LIKE '::ffff:%.%' OR "nvos_ip" LIKE '::ffff:%.%';--> statement-breakpoint
UPDATE "site"."leases" SET "address" = substr("address", 8) WHERE "address" LIKE '::ffff:%.%';--> statement-breakpoint
UPDATE "site"."interfaces" SET "address" = substr("address", 8) WHERE "address" LIKE '::ffff:%.%';--> statement-breakpoint
-- Switches that share an address are in doubt before any service starts. The first readings of NVOS are spread out.
WITH "ports" AS (
	SELECT "bmc_mac", "port", coalesce("fixed", "leases"."address") AS "address"
	FROM "site"."expected_switches"
	CROSS JOIN LATERAL (VALUES ('bmc', "bmc_mac", "bmc_ip"), ('nvos', "nvos_macs"[1], "nvos_ip")) AS "own" ("port", "mac", "fixed")
	LEFT JOIN "site"."leases" USING ("mac")
), "shared" AS (
	SELECT DISTINCT ON ("bmc_mac") "bmc_mac", jsonb_build_object('code', 'addressShared', 'port', "port", 'address', "address",
		'seen', '', 'message', 'its address ' || "address" || ' is also another switch''s', 'since', now()) AS "doubt"
	FROM "ports"
	WHERE "address" IN (SELECT "address" FROM "ports" GROUP BY "address" HAVING count(DISTINCT "bmc_mac") > 1)
)
INSERT INTO "site"."identities" ("bmc_mac", "address_doubt", "due_at")
SELECT "bmc_mac", "doubt", now() + CASE WHEN "doubt" IS NULL THEN random() * interval '10 minutes' ELSE interval '0' END
FROM "site"."expected_switches" LEFT JOIN "shared" USING ("bmc_mac");
