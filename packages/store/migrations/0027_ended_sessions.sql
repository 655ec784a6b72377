CREATE TABLE "audit"."ended_sessions" (
	"name" text NOT NULL,
	"session_id" text NOT NULL,
	"ended_at" timestamp with time zone DEFAULT now() NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	CONSTRAINT "ended_sessions_name_session_id_pk" PRIMARY KEY("name","session_id")
);
