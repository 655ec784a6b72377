CREATE TABLE "site"."claims" (
	"bmc_mac" text PRIMARY KEY NOT NULL,
	"holder_id" uuid,
	"holder" jsonb,
	"is_open" boolean DEFAULT false NOT NULL,
	"call" jsonb
);--> statement-breakpoint
DROP INDEX "ledger"."calls_lock";--> statement-breakpoint
DROP INDEX "ledger"."calls_node_id_index";--> statement-breakpoint
DROP INDEX "gateway"."one_reset_at_a_time";--> statement-breakpoint
ALTER TABLE "ledger"."calls" ADD COLUMN "settles_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "site"."operations" ADD COLUMN "parent_id" uuid;--> statement-breakpoint
ALTER TABLE "site"."switches" ADD COLUMN "password_owed" text;--> statement-breakpoint
CREATE INDEX "claims_holder_id_index" ON "site"."claims" USING btree ("holder_id") WHERE "site"."claims"."holder_id" is not null;--> statement-breakpoint
CREATE INDEX "operations_parent_id_index" ON "site"."operations" USING btree ("parent_id") WHERE "site"."operations"."parent_id" is not null;--> statement-breakpoint
-- One column now holds what became of a call, whether or not it started a job.
DELETE FROM "ledger"."calls" WHERE waiter_kind = 'resource';--> statement-breakpoint
UPDATE "ledger"."calls" SET
  status = CASE
    WHEN status = 'withdrawn' THEN 'incomplete'
    WHEN status <> 'accepted' THEN status
    WHEN job_status = 'lost' THEN 'unknown'
    ELSE coalesce(job_status, 'completed') END,
  -- A migration cannot read the site file, so this is the default of both deadlines.
  settles_at = CASE WHEN action IN ('bundle', 'firmware', 'image', 'factory-reset') THEN created_at + interval '2 hours' END;--> statement-breakpoint
UPDATE "gateway"."resets" SET outcome = CASE outcome WHEN 'ACCEPTED' THEN 'completed' ELSE lower(outcome) END;--> statement-breakpoint
-- A switch that waits for a job now asks about it by its call's key.
UPDATE "site"."switches" AS own SET call_key = (
    SELECT key FROM "ledger"."calls"
    WHERE node_id = own.id AND job_id = jsonb_path_query_first(own.state, '$.**.job_id') #>> '{}'
    ORDER BY created_at DESC LIMIT 1)
  WHERE jsonb_path_exists(own.state, '$.**.job_id');--> statement-breakpoint
-- An image whose update is still under way owes its password.
UPDATE "site"."switches" AS own SET password_owed = image.key
  FROM "ledger"."calls" AS image
  WHERE image.bmc_mac = own.bmc_mac AND image.action = 'image'
    AND image.status NOT IN ('rejected', 'invalid', 'incomplete', 'unsupported')
    AND (image.holds_lock OR split_part(image.key, '/', 1) IN (SELECT id::text FROM "site"."operations" WHERE ended_at IS NULL))
    AND NOT EXISTS (
      SELECT FROM "ledger"."calls" AS later
      WHERE later.node_id = image.node_id AND later.action = 'password' AND later.status = 'completed'
        AND later.created_at > image.created_at);--> statement-breakpoint
-- Every operation that has started claims its switches, and so does every job that has outlived its operation. Where
-- two were at work on one switch, the one whose call holds the lock keeps it.
WITH started AS (
  SELECT open.id, open.kind, open.requester, open.sequence, claimed.bmc_mac,
    jsonb_build_object(
      'kind', CASE open.slot WHEN 'direct' THEN 'operation' WHEN 'rack' THEN 'rack' ELSE 'switch' END,
      'id', CASE open.slot WHEN 'direct' THEN open.id::text ELSE open.target END) AS owner
  FROM "site"."operations" AS open, LATERAL (
    SELECT open.plan->>'bmcMac' AS bmc_mac WHERE open.slot = 'direct' AND open.kind <> 'power-off'
    UNION ALL
    SELECT bmc_mac FROM "site"."switches" WHERE open.slot IN ('maintenance', 'decommission') AND id = open.target
    UNION ALL
    SELECT bmc_mac FROM "site"."switches" WHERE open.slot = 'rack'
      AND id IN (SELECT jsonb_array_elements_text(nullif(open.plan->'members', 'null')))) AS claimed
  WHERE open.state = 'running' AND claimed.bmc_mac IS NOT NULL
), sent AS (
  SELECT calls.*, jsonb_strip_nulls(jsonb_build_object(
    'key', key, 'nodeId', node_id, 'action', action, 'outcome', status, 'jobId', job_id, 'sentAt', created_at,
    'heldUntil', CASE status WHEN 'in_flight' THEN coalesce(settles_at, deadline) WHEN 'unknown' THEN settles_at END)) AS call
  FROM "ledger"."calls"
  WHERE status NOT IN ('rejected', 'invalid', 'incomplete', 'unsupported')
    AND (holds_lock OR bmc_mac IN (SELECT bmc_mac FROM started))
), candidates AS (
  SELECT started.bmc_mac, started.id, started.kind, started.requester, started.owner, true AS is_open, sent.call,
    CASE WHEN sent.holds_lock THEN 0 ELSE 2 END AS rank, started.sequence, sent.created_at
  FROM started LEFT JOIN sent ON sent.bmc_mac = started.bmc_mac
    AND (split_part(sent.key, '/', 1) = started.id::text OR (sent.holds_lock AND sent.waiter_id = started.owner->>'id' AND sent.waiter_kind = 'switch'))
  UNION ALL
  SELECT sent.bmc_mac, coalesce(ended.id, gen_random_uuid()), coalesce(ended.kind, 'bring-up'),
    coalesce(ended.requester, 'switch-controller'), jsonb_build_object('kind', waiter_kind, 'id', waiter_id), false, sent.call,
    1, 0, sent.created_at
  FROM sent LEFT JOIN "site"."operations" AS ended ON ended.id::text = split_part(sent.key, '/', 1)
  WHERE sent.holds_lock
)
INSERT INTO "site"."claims" (bmc_mac, holder_id, holder, is_open, call)
  SELECT DISTINCT ON (bmc_mac) bmc_mac, id, jsonb_build_object('kind', kind, 'requester', requester, 'owner', owner), is_open, call
  FROM candidates ORDER BY bmc_mac, rank, sequence, created_at DESC;--> statement-breakpoint
-- A direct operation that did not get its switch goes on whenever the switch is free.
UPDATE "site"."operations" AS open SET plan = plan || '{"claimsPerCall": true}'
  WHERE slot = 'direct' AND ended_at IS NULL AND NOT EXISTS (SELECT FROM "site"."claims" WHERE holder_id = open.id);--> statement-breakpoint
CREATE UNIQUE INDEX "one_reset_at_a_time" ON "gateway"."resets" USING btree ("mac") WHERE "gateway"."resets"."outcome" = 'in_flight';--> statement-breakpoint
ALTER TABLE "ledger"."calls" DROP COLUMN "holds_lock";--> statement-breakpoint
ALTER TABLE "ledger"."calls" DROP COLUMN "job_status";
