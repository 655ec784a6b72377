// Whether the token may do what Signalbox will do. Vault is asked, and nothing is tried.
import { bmcLoginPath, type CheckFinding, EXPECTED_LOGIN_PREFIX, nvosLoginPath, rackTokenPath } from "@signalbox/model";
import type { Client } from "./client.ts";

const SOME_MAC = "02:00:00:00:00:01";
/** One path of each kind that docs/credentials.md has a rule for. */
const SAMPLES = [bmcLoginPath(SOME_MAC), nvosLoginPath(SOME_MAC), rackTokenPath("any"), `${EXPECTED_LOGIN_PREFIX}any`];

export async function checkPolicy(client: Client, mount: string): Promise<CheckFinding[]> {
  const needs: [path: string, capabilities: string[]][] = [
    ...SAMPLES.flatMap((path): [string, string[]][] => [
      [`${mount}/data/${path}`, ["create", "read", "update"]],
      [`${mount}/metadata/${path}`, ["delete"]],
    ]),
    [`${mount}/metadata/${EXPECTED_LOGIN_PREFIX}`, ["list"]],
  ];
  const paths = needs.map(([path]) => path);
  const { status, data } = await client.call<Record<string, string[]>>("POST", "sys/capabilities-self", { paths });
  if (!data)
    return [{ code: "vaultPolicyUnknown", message: `Vault answered ${status} when asked for the token's rights` }];
  return needs.flatMap(([path, needed]): CheckFinding[] => {
    const held = data[path] ?? [];
    const missing = held.includes("root") ? [] : needed.filter((one) => !held.includes(one));
    return missing.length > 0
      ? [{ code: "vaultPolicy", message: `the token may not ${missing.join(", ")} ${path}` }]
      : [];
  });
}
