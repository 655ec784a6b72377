// `[signalbox.console.oidc]`: the console's single sign-on.
import { PERSON_ROLES } from "@signalbox/model";
import { z } from "zod";
import { oneOf, positiveDuration, url } from "./values.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const name = z.string().trim().min(1);

/** A text that is no URL passes, since `url` has refused it already. */
const whose = (holds: (url: URL) => boolean) => (text: string) => !URL.canParse(text) || holds(new URL(text));

const webAddress = url("https", "http")
  .refine(
    whose(({ protocol, hostname }) => protocol === "https:" || LOOPBACK.test(hostname)),
    "must start with https://, unless its host is this machine",
  )
  .refine(
    whose(({ username, password, search, hash }) => !(username || password || search || hash)),
    "must have no login, query or fragment",
  );

/** It may be empty, or the last group's role could not be taken away. */
export const groupRoles = z.object({ roles: z.record(z.string(), oneOf(...PERSON_ROLES)).default({}) });

export const oidcSettings = groupRoles.extend({
  issuer: webAddress.refine((text) => !text.includes("/.well-known/"), "must be the issuer, without /.well-known/…"),
  client_id: name,
  /** Every service reads the site file, but a deployment may name this file to the console alone. */
  client_secret_file: z.string().optional(),
  ca_file: z.string().optional(),
  public_url: webAddress.refine(
    whose(({ pathname }) => pathname === "/"),
    "must have no path: the console needs a host name or a port of its own",
  ),
  scopes: z.array(z.string().regex(/^\S+$/, "must have one scope in each item")).default(["profile", "email"]),
  name_claim: name.default("email"),
  groups_claim: name.default("groups"),
  session_time: positiveDuration.prefault("1h"),
});

export type OidcSettings = z.output<typeof oidcSettings>;
