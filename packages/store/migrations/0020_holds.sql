CREATE TABLE "site"."drain_requests" (
	"rack_id" text NOT NULL,
	"waiter_kind" text NOT NULL,
	"waiter_id" text NOT NULL,
	"requester" text NOT NULL,
	"since" timestamp with time zone NOT NULL,
	"lapses_at" timestamp with time zone NOT NULL,
	CONSTRAINT "drain_requests_rack_id_waiter_kind_waiter_id_pk" PRIMARY KEY("rack_id","waiter_kind","waiter_id")
);
--> statement-breakpoint
CREATE TABLE "site"."hold_subjects" (
	"rack_id" text PRIMARY KEY NOT NULL,
	"published" jsonb,
	"version" text NOT NULL,
	"due_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "site"."holds" (
	"rack_id" text NOT NULL,
	"holder" text NOT NULL,
	"reason" text NOT NULL,
	"taken_by" text NOT NULL,
	"taken_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone,
	CONSTRAINT "holds_rack_id_holder_pk" PRIMARY KEY("rack_id","holder")
);
--> statement-breakpoint
ALTER TABLE "site"."operations" ADD COLUMN "overrides_holds" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "drain_requests_waiter_kind_waiter_id_index" ON "site"."drain_requests" USING btree ("waiter_kind","waiter_id");--> statement-breakpoint
CREATE INDEX "hold_subjects_due_at_index" ON "site"."hold_subjects" USING btree ("due_at") WHERE "site"."hold_subjects"."due_at" is not null;