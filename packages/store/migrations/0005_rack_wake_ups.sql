CREATE TABLE "site"."rack_wake_ups" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"rack_id" text NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() + interval '5 seconds' NOT NULL
);
--> statement-breakpoint
CREATE INDEX "rack_wake_ups_rack_id_index" ON "site"."rack_wake_ups" USING btree ("rack_id");--> statement-breakpoint
CREATE INDEX "rack_wake_ups_due_at_index" ON "site"."rack_wake_ups" USING btree ("due_at");