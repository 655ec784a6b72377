import type { RackProfile, Settings } from "./schema.ts";

/** A rack's profile. One that has no expected record, and so names none, gets the site's only profile if there is one. */
export function profileOf({ rack_profiles: profiles }: Settings, profileId: string | null): RackProfile | null {
  if (profileId !== null) return (Object.hasOwn(profiles, profileId) && profiles[profileId]) || null;
  const [only, ...others] = Object.values(profiles);
  return only && others.length === 0 ? only : null;
}
