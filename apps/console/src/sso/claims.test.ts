import { expect, test } from "vitest";
import { areEnough, personFrom } from "./claims.ts";

const roles = { staff: "viewer", network: "operator", leads: "admin", 42: "viewer" } as const;
const mapping = (groups_claim = "groups") => ({ name_claim: "email", groups_claim, roles });
const ADA = { email: "ada@example.com" };

test.each([
  ["the highest of several", "groups", { groups: ["staff", "leads", "network"] }, "admin"],
  ["one string", "groups", { groups: "network" }, "operator"],
  ["a number", "groups", { groups: [null, 42] }, "viewer"],
  ["a nested claim", "realm_access.roles", { realm_access: { roles: ["network"] } }, "operator"],
  [
    "a claim with dots in its name",
    "https://example.com/groups",
    { "https://example.com/groups": ["staff"] },
    "viewer",
  ],
  ["both at once", "access.signal.box.roles", { access: { signal: {}, "signal.box": { roles: ["leads"] } } }, "admin"],
  ["app roles beside too many groups", "roles", { roles: ["staff"], _claim_names: { groups: "src1" } }, "viewer"],
])("the role comes from %s", (_what, claim, claims, role) => {
  expect(personFrom({ ...ADA, ...claims }, mapping(claim))).toMatchObject({ name: "sso:ada@example.com", role });
});

test.each([
  [{ groups: ["Staff", "constructor"] }, "none of your groups (Staff, constructor) is mapped"],
  [{ groups: "staff leads" }, "none of your groups (staff leads) is mapped"],
  [{ groups: [] }, "in no group"],
  [
    { teams: ["staff"] },
    'sent no claim "groups". An admin should check groups_claim and scopes. It sent: email, teams.',
  ],
  [{ groups: { staff: true } }, "is not a list of groups"],
  [{ _claim_names: { groups: "src1" } }, "because there are too many"],
  [{ hasgroups: true }, "because there are too many"],
  [{ groups: ["staff"], email: null }, 'sent no claim "email"'],
  [{ groups: ["staff"], email_verified: false }, "has not verified your address"],
  ...["", "ada ", "a\nda", "a\u202eda", "a".repeat(201), 7].map((email) => [
    { groups: ["staff"], email },
    "cannot be a name",
  ]),
])("%j is refused", (claims, cause) => {
  expect(() => personFrom({ ...ADA, ...(claims as object) }, mapping())).toThrow(cause as string);
});

test("userinfo is needed only for a claim that it might have", () => {
  const cases = [{ ...ADA, groups: [] }, { ...ADA, hasgroups: true }, ADA, { groups: ["staff"] }];
  expect(cases.map((claims) => areEnough(claims, mapping()))).toEqual([true, true, false, false]);
});
