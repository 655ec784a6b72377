CREATE TABLE "ledger"."request_work" (
	"attempt" uuid NOT NULL,
	"target" text NOT NULL,
	"work_id" text,
	CONSTRAINT "request_work_attempt_target_pk" PRIMARY KEY("attempt","target")
);
--> statement-breakpoint
CREATE TABLE "ledger"."requests" (
	"requester" text NOT NULL,
	"id" text NOT NULL,
	"method" text NOT NULL,
	"fingerprint" text NOT NULL,
	"attempt" uuid NOT NULL,
	"lease_ends_at" timestamp with time zone NOT NULL,
	"status" integer,
	"message" text DEFAULT '' NOT NULL,
	"answer" "bytea",
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "requests_requester_id_pk" PRIMARY KEY("requester","id"),
	CONSTRAINT "requests_attempt_unique" UNIQUE("attempt")
);
--> statement-breakpoint
ALTER TABLE "ledger"."request_work" ADD CONSTRAINT "request_work_attempt_requests_attempt_fk" FOREIGN KEY ("attempt") REFERENCES "ledger"."requests"("attempt") ON DELETE cascade ON UPDATE cascade;--> statement-breakpoint
CREATE INDEX "requests_created_at_index" ON "ledger"."requests" USING btree ("created_at");