// The rules of Vault's policy that docs/credentials.md asks for.

const CAPABILITIES = { data: ["create", "read", "update"], metadata: ["list", "delete"] };
const FOLDER = /^(machines\/bmc|[^/]+)\//;

export type Area = keyof typeof CAPABILITIES;

/** The rule that covers a path, as it is written in a policy. */
export function ruleFor(mount: string, area: Area, path: string): string {
  const [folder] = FOLDER.exec(path) ?? [];
  const capabilities = CAPABILITIES[area].map((name) => `"${name}"`).join(", ");
  return `path "${mount}/${area}/${folder ? `${folder}*` : path}" { capabilities = [${capabilities}] }`;
}
