// Who a person is and what they may do, from what the identity provider says of them. Pure.
import { foreignText, PERSON_ROLES, type PersonRole } from "@signalbox/model";
import type { OidcSettings } from "@signalbox/service/settings";
import type { Person } from "../contract.ts";
import { PROVIDER_PREFIX } from "../logins.ts";
import { Refusal } from "../refusal.ts";

export type Claims = Record<string, unknown>;
type Mapping = Pick<OidcSettings, "name_claim" | "groups_claim" | "roles">;

/** The API would cut a longer name short, or change one with such characters, and two people might then share it. */
const NAME = /^[^\p{C}\s](?:[^\p{C}]{0,198}[^\p{C}\s])?$/u;

/** A dot leads into a nested claim, or is part of a name, as in `https://example.com/groups`. */
function claimAt(claims: unknown, path: string): unknown {
  if (typeof claims !== "object" || claims === null) return undefined;
  return Object.entries(claims)
    .map(([key, value]) => {
      if (key === path) return value ?? undefined;
      return path.startsWith(`${key}.`) ? claimAt(value, path.slice(key.length + 1)) : undefined;
    })
    .find((value) => value !== undefined);
}

/** For a person in too many groups, Entra ID sends a pointer to its own API in their place. */
function isOverage(claims: Claims, groupsClaim: string): boolean {
  return claimAt(claims._claim_names, groupsClaim) !== undefined || (groupsClaim === "groups" && !!claims.hasgroups);
}

/** Whether the userinfo endpoint can add nothing that is needed. */
export function areEnough(claims: Claims, { name_claim, groups_claim }: Mapping): boolean {
  const hasGroups = claimAt(claims, groups_claim) !== undefined || isOverage(claims, groups_claim);
  return hasGroups && claimAt(claims, name_claim) !== undefined;
}

export function roleOfGroup(roles: Mapping["roles"], group: string): PersonRole | undefined {
  return Object.hasOwn(roles, group) ? roles[group] : undefined;
}

function lacking(claims: Claims, key: string, claim: string): string {
  const sent = foreignText(Object.keys(claims).sort().join(", "));
  return `the identity provider sent no claim "${claim}". An admin should check ${key} and scopes. It sent: ${sent}.`;
}

function nameIn(claims: Claims, claim: string): string {
  const name = claimAt(claims, claim);
  if (name === undefined) throw new Refusal(403, `You have no name here: ${lacking(claims, "name_claim", claim)}`);
  if (typeof name !== "string" || !NAME.test(name))
    throw new Refusal(403, `Your claim "${claim}" cannot be a name, which is plain text of up to 200 characters.`);
  if (claim === "email" && String(claims.email_verified) === "false")
    throw new Refusal(403, `The identity provider has not verified your address ${name}, so it cannot be your name.`);
  return PROVIDER_PREFIX + name;
}

/** The person, with the group that gives them their highest role. Throws a refusal that says why they have none. */
export function personFrom(claims: Claims, { name_claim, groups_claim, roles }: Mapping): Person & { group: string } {
  const name = nameIn(claims, name_claim);
  const refusal = (why: string): Refusal => new Refusal(403, `${name} has no role here: ${why}`);
  const claimed = claimAt(claims, groups_claim);
  if (claimed === undefined && isOverage(claims, groups_claim))
    throw refusal(
      "the identity provider left out the groups, because there are too many. " +
        "An admin should have it send only the groups that are assigned to this application, or app roles.",
    );
  if (claimed === undefined) throw refusal(lacking(claims, "groups_claim", groups_claim));
  if (typeof claimed === "object" && !Array.isArray(claimed))
    throw refusal(`the claim "${groups_claim}" is not a list of groups. An admin should check groups_claim.`);
  const groups = [claimed].flat().flatMap((group) => (typeof group === "object" ? [] : String(group)));
  for (const role of PERSON_ROLES.toReversed()) {
    const group = groups.find((each) => roleOfGroup(roles, each) === role);
    if (group !== undefined) return { name, role, group };
  }
  if (groups.length === 0) throw refusal("the identity provider puts you in no group. Ask an admin for access.");
  const some = `${foreignText(groups.slice(0, 10).join(", "))}${groups.length > 10 ? ", …" : ""}`;
  throw refusal(`none of your groups (${some}) is mapped to one. Ask an admin for access.`);
}
