CREATE SCHEMA "gateway";
--> statement-breakpoint
CREATE SCHEMA "vault";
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
CREATE UNIQUE INDEX "one_reset_at_a_time" ON "gateway"."resets" USING btree ("mac") WHERE "gateway"."resets"."outcome" = 'IN_FLIGHT';--> statement-breakpoint
CREATE INDEX "secrets_by_key" ON "vault"."secrets" USING btree ("key_id");