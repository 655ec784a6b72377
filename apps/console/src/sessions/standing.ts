// Whether a session still holds, and if not, why. Pure.
import { createHmac } from "node:crypto";
import type { OidcSettings } from "@signalbox/service/settings";
import type { Person } from "../contract.ts";
import { findLogin, foldName, type Login, type Logins } from "../logins.ts";
import { roleOfGroup } from "../sso/claims.ts";

/** What the person's role rests on. The session ends when that is no longer so. */
export type Grant = { kind: "password"; stamp: string } | { kind: "provider"; issuer: string; group: string };

export interface Session extends Person {
  id: string;
  grant: Grant;
  /** By the API's clock if that could be read, since it is compared with the API's times. */
  beganAt: number;
  expiresAt: number;
}

export interface Ends {
  loggedOut: { has(sessionId: string): boolean };
  /** By folded name: when an admin last ended that person's sessions. */
  allEndedAt: ReadonlyMap<string, number>;
  /** Spelt exactly, as the API compares them. */
  shutOut: readonly string[];
}

export const ENDINGS = {
  unrecognised: "Your session has ended, because the key that signs sessions was replaced.",
  loggedOut: "You have logged out.",
  endedByAdmin: "An admin has ended your sessions.",
  shutOut: "An admin has shut you out of this site.",
  loginRemoved: "Your session has ended, because your login was removed.",
  loginChanged: "Your session has ended, because your password or role was changed.",
  providerChanged: "Your session has ended, because the settings of single sign-on were changed.",
  roleChanged: "Your session has ended, because the role of your group was changed.",
  expired: "Your session has run out.",
} as const;

export type Ending = keyof typeof ENDINGS;

/** Changes with the password, and tells nothing about it. */
export function stampOf({ session_key }: Logins, { scrypt }: Login): string {
  return createHmac("sha256", session_key).update(scrypt).digest("base64url");
}

export interface Facts {
  file: Logins;
  oidc: Pick<OidcSettings, "issuer" | "roles"> | undefined;
  ends: Ends;
  now: number;
}

function whyGrantIsVoid({ name, role, grant }: Session, { file, oidc }: Facts): Ending | undefined {
  if (grant.kind === "provider") {
    if (oidc?.issuer !== grant.issuer) return "providerChanged";
    return roleOfGroup(oidc.roles, grant.group) === role ? undefined : "roleChanged";
  }
  const login = findLogin(file, name);
  if (!login) return "loginRemoved";
  return stampOf(file, login) === grant.stamp && login.role === role ? undefined : "loginChanged";
}

export function whyEnded(session: Session, facts: Facts): Ending | undefined {
  const { loggedOut, allEndedAt, shutOut } = facts.ends;
  if (shutOut.includes(session.name)) return "shutOut";
  if (loggedOut.has(session.id)) return "loggedOut";
  if (session.beganAt <= (allEndedAt.get(foldName(session.name)) ?? 0)) return "endedByAdmin";
  return whyGrantIsVoid(session, facts) ?? (session.expiresAt <= facts.now ? "expired" : undefined);
}
