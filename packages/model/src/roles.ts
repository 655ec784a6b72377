/** Each may do all that the one before it may. */
export const PERSON_ROLES = ["viewer", "operator", "admin"] as const;
export const ROLES = [...PERSON_ROLES, "dhcp", "health", "scheduler"] as const;

export type PersonRole = (typeof PERSON_ROLES)[number];
export type Role = (typeof ROLES)[number];

const INCLUDED: Record<Role, readonly Role[]> = {
  viewer: ["viewer"],
  operator: ["viewer", "operator"],
  admin: ROLES,
  dhcp: ["dhcp"],
  health: ["viewer", "health"],
  scheduler: ["scheduler"],
};

export function includesRole(held: Role, needed: Role): boolean {
  return INCLUDED[held].includes(needed);
}
