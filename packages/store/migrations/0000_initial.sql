CREATE SCHEMA "audit";
--> statement-breakpoint
CREATE SCHEMA "gateway";
--> statement-breakpoint
CREATE SCHEMA "ledger";
--> statement-breakpoint
CREATE SCHEMA "site";
--> statement-breakpoint
CREATE SCHEMA "vault";
--> statement-breakpoint
CREATE TABLE "audit"."entries" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "audit"."entries_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	"requester" text NOT NULL,
	"via" text NOT NULL,
	"role" text NOT NULL,
	"method" text NOT NULL,
	"request" json DEFAULT '{}'::json NOT NULL,
	"result" text DEFAULT '' NOT NULL,
	"message" text DEFAULT '' NOT NULL,
	"response" json DEFAULT '{}'::json NOT NULL
);
--> statement-breakpoint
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
CREATE TABLE "gateway"."bmcs" (
	"mac" text PRIMARY KEY NOT NULL,
	"pin" text,
	"trying_until" timestamp with time zone,
	"refusals" integer DEFAULT 0 NOT NULL,
	"refused_logins" text[] DEFAULT '{}' NOT NULL,
	"held_until" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "gateway"."resets" (
	"key" text PRIMARY KEY NOT NULL,
	"mac" text NOT NULL,
	"kind" text NOT NULL,
	"outcome" text NOT NULL,
	"message" text NOT NULL,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"deadline" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "ledger"."calls" (
	"key" text NOT NULL,
	"bmc_mac" text NOT NULL,
	"node_id" text NOT NULL,
	"action" text NOT NULL,
	"waiter_kind" text NOT NULL,
	"waiter_id" text NOT NULL,
	"status" text NOT NULL,
	"message" text DEFAULT '' NOT NULL,
	"deadline" timestamp with time zone NOT NULL,
	"holds_lock" boolean NOT NULL,
	"job_id" text,
	"job_status" text,
	"batch_id" text,
	"poll_id" uuid,
	"traceparent" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "calls_key_bmc_mac_pk" PRIMARY KEY("key","bmc_mac")
);
--> statement-breakpoint
CREATE TABLE "ledger"."outbox" (
	"id" bigserial NOT NULL,
	"subject" text NOT NULL,
	"message_id" text NOT NULL,
	"payload" text NOT NULL,
	"traceparent" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"published_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "ledger"."polls" (
	"id" uuid PRIMARY KEY NOT NULL,
	"backend_id" text NOT NULL,
	"token_print" jsonb,
	"due_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."rack_history" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"rack_id" text NOT NULL,
	"state" jsonb NOT NULL,
	"version" text NOT NULL,
	"removed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."racks" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"deleted" timestamp with time zone,
	"pause" jsonb,
	"maintenance_requested" jsonb,
	"termination_requested" text,
	"state" jsonb NOT NULL,
	"state_version" text NOT NULL,
	"outcome" jsonb,
	"sla_ends_at" timestamp with time zone,
	"retries" integer NOT NULL,
	"call_key" text,
	"cycle" jsonb,
	"fabric_members" jsonb,
	"revision" bigint NOT NULL,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."rollout_racks" (
	"rollout_id" uuid NOT NULL,
	"position" integer NOT NULL,
	"rack_id" text NOT NULL,
	"plan" jsonb NOT NULL,
	"state" text NOT NULL,
	"operation_id" uuid,
	"message" text DEFAULT '' NOT NULL,
	CONSTRAINT "rollout_racks_rollout_id_position_pk" PRIMARY KEY("rollout_id","position")
);
--> statement-breakpoint
CREATE TABLE "site"."rollouts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"sequence" bigserial NOT NULL,
	"requester" text NOT NULL,
	"max_concurrent" integer NOT NULL,
	"max_failures" integer NOT NULL,
	"cancelled_by" text,
	"state" text NOT NULL,
	"message" text DEFAULT '' NOT NULL,
	"requested_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone,
	"due_at" timestamp with time zone,
	CONSTRAINT "rollouts_sequence_unique" UNIQUE("sequence")
);
--> statement-breakpoint
CREATE TABLE "site"."resources" (
	"id" uuid PRIMARY KEY NOT NULL,
	"bmc_mac" text NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"spec" jsonb NOT NULL,
	"generation" integer NOT NULL,
	"changed_by" text NOT NULL,
	"changed_at" timestamp with time zone NOT NULL,
	"pause" jsonb,
	"is_annotated" boolean NOT NULL,
	"conditions" jsonb,
	"observed_generation" integer DEFAULT 0 NOT NULL,
	"applied_generation" integer DEFAULT 0 NOT NULL,
	"details" jsonb,
	"checked_at" timestamp with time zone,
	"outcome" jsonb,
	"retries" integer DEFAULT 0 NOT NULL,
	"revision" bigint DEFAULT 1 NOT NULL,
	"due_at" timestamp with time zone DEFAULT now(),
	"rest_until" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."expected_macs" (
	"mac" text PRIMARY KEY NOT NULL,
	"bmc_mac" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."expected_racks" (
	"rack_id" text PRIMARY KEY NOT NULL,
	"rack_profile_id" text NOT NULL,
	"name" text NOT NULL,
	"description" text NOT NULL,
	"labels" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."expected_switches" (
	"bmc_mac" text PRIMARY KEY NOT NULL,
	"id" uuid NOT NULL,
	"serial_number" text NOT NULL,
	"name" text NOT NULL,
	"description" text NOT NULL,
	"labels" jsonb NOT NULL,
	"rack_id" text,
	"bmc_ip" text,
	"nvos_ip" text,
	"nvos_macs" text[] NOT NULL,
	"bmc_retain_credentials" boolean,
	"bmc_login_path" text NOT NULL,
	"nvos_login_path" text
);
--> statement-breakpoint
CREATE TABLE "site"."explorations" (
	"bmc_mac" text PRIMARY KEY NOT NULL,
	"revision" bigint DEFAULT 1 NOT NULL,
	"due_at" timestamp with time zone,
	"watch_until" timestamp with time zone,
	"not_before" timestamp with time zone,
	"failures" integer DEFAULT 0 NOT NULL,
	"problem" text,
	"problem_since" timestamp with time zone,
	"needs_operator" boolean DEFAULT false NOT NULL,
	"reachable" boolean,
	"power_state" text,
	"health" text,
	"observed_at" timestamp with time zone,
	"report" jsonb,
	"inventory_due_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."interfaces" (
	"mac" text PRIMARY KEY NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"kind" text NOT NULL,
	"address" text NOT NULL,
	"switch_id" text
);
--> statement-breakpoint
CREATE TABLE "site"."lifecycle_stream" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"created_at" text,
	"restored_micros" bigint DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."manifests" (
	"digest" text PRIMARY KEY NOT NULL,
	"body" text NOT NULL,
	"used_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."operations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"sequence" bigserial NOT NULL,
	"target" text NOT NULL,
	"slot" text NOT NULL,
	"kind" text NOT NULL,
	"requester" text NOT NULL,
	"state" text NOT NULL,
	"message" text DEFAULT '' NOT NULL,
	"requested_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone,
	"traceparent" text,
	"plan" jsonb,
	"due_at" timestamp with time zone,
	CONSTRAINT "operations_sequence_unique" UNIQUE("sequence")
);
--> statement-breakpoint
CREATE TABLE "site"."probes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"bmc_mac" text NOT NULL,
	"ends_by" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "site"."outbox" (
	"id" bigserial NOT NULL,
	"subject" text NOT NULL,
	"message_id" text NOT NULL,
	"payload" text NOT NULL,
	"traceparent" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"published_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."switch_history" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"switch_id" text NOT NULL,
	"state" jsonb NOT NULL,
	"version" text NOT NULL,
	"phase" text NOT NULL,
	"removed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."switches" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"description" text NOT NULL,
	"labels" jsonb NOT NULL,
	"metadata_version" text NOT NULL,
	"serial_number" text NOT NULL,
	"bmc_mac" text,
	"rack_id" text,
	"is_primary" boolean DEFAULT false NOT NULL,
	"reprovisioning_requested" jsonb,
	"firmware_upgrade_status" jsonb,
	"nvos_update_status" jsonb,
	"fabric_manager_status" jsonb,
	"deleted" timestamp with time zone,
	"pause" jsonb,
	"maintenance_requested" jsonb,
	"resume_requested" jsonb,
	"decommission_requested" boolean DEFAULT false NOT NULL,
	"resolution" jsonb,
	"state" jsonb NOT NULL,
	"state_version" text NOT NULL,
	"outcome" jsonb,
	"phase" text NOT NULL,
	"sla_ends_at" timestamp with time zone,
	"retries" integer NOT NULL,
	"call_key" text,
	"attempts" jsonb NOT NULL,
	"failure" jsonb,
	"bring_up_failure" jsonb,
	"skipped_steps" jsonb NOT NULL,
	"slot_number" integer,
	"tray_index" integer,
	"findings" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"tray" jsonb,
	"reprovisioning" jsonb,
	"condition_times" jsonb NOT NULL,
	"revision" bigint NOT NULL,
	"due_at" timestamp with time zone,
	CONSTRAINT "switches_bmcMac_unique" UNIQUE("bmc_mac")
);
--> statement-breakpoint
CREATE TABLE "vault"."accesses" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "vault"."accesses_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"path" text COLLATE "C" NOT NULL,
	"caller" text NOT NULL,
	"action" text NOT NULL,
	"read_day" timestamp with time zone,
	"first_at" timestamp with time zone DEFAULT now() NOT NULL,
	"last_at" timestamp with time zone DEFAULT now() NOT NULL,
	"count" integer NOT NULL,
	CONSTRAINT "accesses_by_path" UNIQUE("path","caller","read_day")
);
--> statement-breakpoint
CREATE TABLE "vault"."keys" (
	"id" text PRIMARY KEY NOT NULL,
	"writing" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "vault"."secrets" (
	"path" text COLLATE "C" PRIMARY KEY NOT NULL,
	"key_id" text NOT NULL,
	"sealed" "bytea" NOT NULL
);
--> statement-breakpoint
ALTER TABLE "site"."rollout_racks" ADD CONSTRAINT "rollout_racks_rollout_id_rollouts_id_fk" FOREIGN KEY ("rollout_id") REFERENCES "site"."rollouts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."resources" ADD CONSTRAINT "resources_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."expected_macs" ADD CONSTRAINT "expected_macs_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."explorations" ADD CONSTRAINT "explorations_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."interfaces" ADD CONSTRAINT "interfaces_mac_expected_macs_mac_fk" FOREIGN KEY ("mac") REFERENCES "site"."expected_macs"("mac") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."interfaces" ADD CONSTRAINT "interfaces_switch_id_switches_id_fk" FOREIGN KEY ("switch_id") REFERENCES "site"."switches"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "site"."switches" ADD CONSTRAINT "switches_bmc_mac_expected_switches_bmc_mac_fk" FOREIGN KEY ("bmc_mac") REFERENCES "site"."expected_switches"("bmc_mac") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "entries_at_index" ON "audit"."entries" USING btree ("at");--> statement-breakpoint
CREATE INDEX "entries_requester_id_index" ON "audit"."entries" USING btree ("requester","id");--> statement-breakpoint
CREATE INDEX "bmc_suppressions_unacknowledged" ON "site"."bmc_suppressions" USING btree ("subsystem") WHERE "site"."bmc_suppressions"."acknowledged_at" is null;--> statement-breakpoint
CREATE INDEX "leases_address_index" ON "site"."leases" USING btree ("address");--> statement-breakpoint
CREATE UNIQUE INDEX "one_reset_at_a_time" ON "gateway"."resets" USING btree ("mac") WHERE "gateway"."resets"."outcome" = 'IN_FLIGHT';--> statement-breakpoint
CREATE INDEX "resets_mac_started_at_index" ON "gateway"."resets" USING btree ("mac","started_at");--> statement-breakpoint
CREATE INDEX "resets_started_at_index" ON "gateway"."resets" USING btree ("started_at");--> statement-breakpoint
CREATE UNIQUE INDEX "calls_lock" ON "ledger"."calls" USING btree ("bmc_mac") WHERE "ledger"."calls"."holds_lock";--> statement-breakpoint
CREATE INDEX "calls_node_id_index" ON "ledger"."calls" USING btree ("node_id");--> statement-breakpoint
CREATE INDEX "calls_created_at_index" ON "ledger"."calls" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "calls_running" ON "ledger"."calls" USING btree ("poll_id") WHERE "ledger"."calls"."poll_id" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "outbox_pending" ON "ledger"."outbox" USING btree ("id") WHERE "ledger"."outbox"."published_at" is null;--> statement-breakpoint
CREATE UNIQUE INDEX "outbox_published" ON "ledger"."outbox" USING btree ("id") WHERE "ledger"."outbox"."published_at" is not null;--> statement-breakpoint
CREATE INDEX "polls_due_at_index" ON "ledger"."polls" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "rack_history_rack_id_id_index" ON "site"."rack_history" USING btree ("rack_id","id");--> statement-breakpoint
CREATE INDEX "rack_history_removed_at_index" ON "site"."rack_history" USING btree ("removed_at") WHERE "site"."rack_history"."removed_at" is not null;--> statement-breakpoint
CREATE INDEX "racks_due_at_index" ON "site"."racks" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "rollout_racks_rollout_id_state_position_index" ON "site"."rollout_racks" USING btree ("rollout_id","state","position");--> statement-breakpoint
CREATE INDEX "rollouts_due_at_index" ON "site"."rollouts" USING btree ("due_at") WHERE "site"."rollouts"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "rollouts_ended_at_index" ON "site"."rollouts" USING btree ("ended_at");--> statement-breakpoint
CREATE UNIQUE INDEX "resources_identity" ON "site"."resources" USING btree ("bmc_mac","kind","name");--> statement-breakpoint
CREATE INDEX "resources_due_at_index" ON "site"."resources" USING btree ("due_at") WHERE "site"."resources"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "expected_macs_bmc_mac_index" ON "site"."expected_macs" USING btree ("bmc_mac");--> statement-breakpoint
CREATE INDEX "expected_switches_id_index" ON "site"."expected_switches" USING btree ("id");--> statement-breakpoint
CREATE INDEX "expected_switches_rack_id_index" ON "site"."expected_switches" USING btree ("rack_id");--> statement-breakpoint
CREATE INDEX "explorations_due_at_index" ON "site"."explorations" USING btree ("due_at");--> statement-breakpoint
CREATE INDEX "interfaces_switch_id_index" ON "site"."interfaces" USING btree ("switch_id");--> statement-breakpoint
CREATE INDEX "operations_target_sequence_index" ON "site"."operations" USING btree ("target","sequence");--> statement-breakpoint
CREATE INDEX "operations_due_at_index" ON "site"."operations" USING btree ("due_at") WHERE "site"."operations"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "operations_ended_at_index" ON "site"."operations" USING btree ("ended_at") WHERE "site"."operations"."ended_at" is not null;--> statement-breakpoint
CREATE INDEX "operations_open" ON "site"."operations" USING btree ("sequence") WHERE "site"."operations"."ended_at" is null;--> statement-breakpoint
CREATE UNIQUE INDEX "operations_one_per_slot" ON "site"."operations" USING btree ("target","slot") WHERE "site"."operations"."ended_at" is null and "site"."operations"."slot" <> 'direct';--> statement-breakpoint
CREATE INDEX "probes_bmc_mac_index" ON "site"."probes" USING btree ("bmc_mac");--> statement-breakpoint
CREATE UNIQUE INDEX "outbox_pending" ON "site"."outbox" USING btree ("id") WHERE "site"."outbox"."published_at" is null;--> statement-breakpoint
CREATE UNIQUE INDEX "outbox_published" ON "site"."outbox" USING btree ("id") WHERE "site"."outbox"."published_at" is not null;--> statement-breakpoint
CREATE INDEX "switch_history_switch_id_id_index" ON "site"."switch_history" USING btree ("switch_id","id");--> statement-breakpoint
CREATE INDEX "switch_history_removed_at_index" ON "site"."switch_history" USING btree ("removed_at") WHERE "site"."switch_history"."removed_at" is not null;--> statement-breakpoint
CREATE INDEX "switches_due_at_index" ON "site"."switches" USING btree ("due_at") WHERE "site"."switches"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "switches_rack_id_index" ON "site"."switches" USING btree ("rack_id");--> statement-breakpoint
CREATE UNIQUE INDEX "switches_one_primary" ON "site"."switches" USING btree ("rack_id") WHERE "site"."switches"."is_primary";--> statement-breakpoint
CREATE INDEX "switches_name" ON "site"."switches" USING btree (lower("name"));--> statement-breakpoint
CREATE INDEX "switches_serial_number" ON "site"."switches" USING btree (lower("serial_number"));--> statement-breakpoint
CREATE INDEX "switches_id_prefix" ON "site"."switches" USING btree ("id" text_pattern_ops);--> statement-breakpoint
CREATE INDEX "accesses_first_at_index" ON "vault"."accesses" USING btree ("first_at");--> statement-breakpoint
CREATE INDEX "secrets_by_key" ON "vault"."secrets" USING btree ("key_id");