ALTER TABLE "site"."racks" ADD COLUMN "failure_code" text;--> statement-breakpoint
-- Earlier failures were stored with a sentence alone.
UPDATE "site"."racks" SET "failure_code" =
  CASE WHEN "state"->>'recovery_policy' = 'maintenance_request_required' THEN 'unclassified' ELSE 'switchUnusable' END
WHERE "state"->>'state' = 'error';--> statement-breakpoint
UPDATE "site"."switches" SET
  "failure" = '{"code": "unclassified"}'::jsonb || "failure",
  "bring_up_failure" = '{"code": "unclassified"}'::jsonb || "bring_up_failure"
WHERE jsonb_typeof("failure") = 'object' OR jsonb_typeof("bring_up_failure") = 'object';--> statement-breakpoint
-- These two sentences were all that told which advice to give, so they are read one last time.
UPDATE "site"."switches" SET "skipped_steps" = (
  SELECT jsonb_agg(
    CASE WHEN step->>'reason' = 'the switch is in no rack' THEN step || '{"wasInNoRack": true}' ELSE step END ORDER BY place)
  FROM jsonb_array_elements("skipped_steps") WITH ORDINALITY AS skipped(step, place))
WHERE "skipped_steps" @> '[{"reason": "the switch is in no rack"}]';--> statement-breakpoint
UPDATE "site"."explorations" SET "problem_code" =
  CASE WHEN "problem" LIKE '%certificate%pinned%' THEN 'bmcCertificateChanged' ELSE 'unclassified' END
WHERE "problem" IS NOT NULL AND "problem_code" IS NULL;
