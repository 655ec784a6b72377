import { expect, test } from "vitest";
import { settingsFrom } from "./load.ts";

const LEAST = {
  issuer: "https://id.example.com/realms/ops",
  client_id: "signalbox",
  public_url: "https://signalbox.example.com",
  roles: { "Net-Ops": "operator", net_ops: "viewer" },
};
const load = (changes: object) =>
  settingsFrom({ signalbox: { console: { oidc: { ...LEAST, ...changes } } } }, "site.toml").settings;

test("groups keep their spelling", () => {
  expect(load({}).signalbox.console.oidc?.roles).toEqual(LEAST.roles);
});

test.each([
  [{ issuer: "http://id.example.com" }, /issuer: must start with https/],
  [{ issuer: "id.example.com" }, /issuer: must be a URL/],
  [{ issuer: "https://id.example.com/.well-known/openid-configuration" }, /issuer: must be the issuer/],
  [{ public_url: "https://signalbox.example.com/sso/callback" }, /public_url: must have no path/],
  [{ public_url: "https://ada:secret@signalbox.example.com" }, /public_url: must have no login/],
  [{ scopes: ["profile email"] }, /scopes: must have one scope in each item/],
  [{ roles: { admin: "network-leads" } }, /roles.admin: "network-leads" is not one of viewer, operator, admin/],
])("%j is refused", (changes, cause) => {
  expect(() => load(changes)).toThrow(cause);
});
