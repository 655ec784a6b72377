import { expect, test } from "vitest";
import { type Facts, type Session, stampOf, whyEnded } from "./standing.ts";

const login = { name: "Ada", role: "operator", salt: "", scrypt: "hash" } as const;
const file = { session_key: "key", logins: [login] };
const oidc = { issuer: "https://id.example", roles: { network: "operator" } } as const;
const ended = (ids: string[], names = {}) => ({
  loggedOut: new Set(ids),
  allEndedAt: new Map(Object.entries(names)),
  shutOut: [],
});

const common = { id: "one", role: "operator", beganAt: 10, expiresAt: 30 } as const;
const local: Session = { ...common, name: "Ada", grant: { kind: "password", stamp: stampOf(file, login) } };
const remote: Session = {
  ...common,
  name: "sso:Ada",
  grant: { kind: "provider", issuer: oidc.issuer, group: "network" },
};

test.each([
  ["nothing", {}, undefined, undefined],
  ["time", { now: 30 }, "expired", "expired"],
  ["a logout", { ends: ended(["one"]) }, "loggedOut", "loggedOut"],
  ["an admin, for the local login", { ends: ended([], { ada: 10 }) }, "endedByAdmin", undefined],
  ["an admin, for the provider's person", { ends: ended([], { "sso:ada": 11 }) }, undefined, "endedByAdmin"],
  ["an admin, before they began", { ends: ended([], { ada: 9, "sso:ada": 9 }) }, undefined, undefined],
  ["a denial of the local login", { ends: { ...ended([]), shutOut: ["Ada"] } }, "shutOut", undefined],
  ["the login's removal", { file: { ...file, logins: [] } }, "loginRemoved", undefined],
  ["a new password", { file: { ...file, logins: [{ ...login, scrypt: "other" }] } }, "loginChanged", undefined],
  ["a new role in the file", { file: { ...file, logins: [{ ...login, role: "viewer" }] } }, "loginChanged", undefined],
  ["a group's removal from the map", { oidc: { ...oidc, roles: {} } }, undefined, "roleChanged"],
  ["another provider", { oidc: { ...oidc, issuer: "https://other.example" } }, undefined, "providerChanged"],
  ["the end of single sign-on", { oidc: undefined }, undefined, "providerChanged"],
])("what %s does to a local session, and to one from the provider", (_what, changes, ...endings) => {
  const facts = { file, oidc, ends: ended([]), now: 20, ...changes } as Facts;
  expect([whyEnded(local, facts), whyEnded(remote, facts)]).toEqual(endings);
});
