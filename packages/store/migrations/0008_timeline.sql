CREATE TABLE "site"."timeline" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"known" text NOT NULL
);
