// Whether the token may do what Signalbox will do. Vault is asked, and nothing is tried.
import { bmcLoginPath, type CheckFinding, EXPECTED_LOGIN_PREFIX, nvosLoginPath, rackTokenPath } from "@signalbox/model";
import type { Client } from "./client.ts";
import { type Area, ruleFor } from "./rules.ts";

const SOME_MAC = "02:00:00:00:00:01";
/** One path of each kind that docs/credentials.md has a rule for. */
const SAMPLES = [bmcLoginPath(SOME_MAC), nvosLoginPath(SOME_MAC), rackTokenPath("any"), `${EXPECTED_LOGIN_PREFIX}any`];

type Need = [area: Area, path: string, capabilities: string[]];

const NEEDS: Need[] = [
  ...SAMPLES.flatMap((path): Need[] => [
    ["data", path, ["create", "read", "update"]],
    ["metadata", path, ["delete"]],
  ]),
  ["metadata", EXPECTED_LOGIN_PREFIX, ["list"]],
];

export async function checkPolicy(client: Client, mount: string): Promise<CheckFinding[]> {
  const pathOf = ([area, path]: Need): string => `${mount}/${area}/${path}`;
  const paths = NEEDS.map(pathOf);
  const { status, data } = await client.call<Record<string, string[]>>("POST", "sys/capabilities-self", { paths });
  if (!data)
    return [{ code: "vaultPolicyUnknown", message: `Vault answered ${status} when asked for the token's rights` }];
  return NEEDS.flatMap((need): CheckFinding[] => {
    const [area, path, needed] = need;
    const held = data[pathOf(need)] ?? [];
    if (held.includes("root") || needed.every((one) => held.includes(one))) return [];
    return [{ code: "vaultPolicy", message: `the policy lacks ${ruleFor(mount, area, path)}` }];
  });
}
