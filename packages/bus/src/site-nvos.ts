import { SITE_NVOS_PREFIX, siteNvosVersion } from "@signalbox/model";
import type { Vault } from "./vault-client.ts";

const PAGE = 1000;

/** The version of the site's newest NVOS password, or undefined at a site that has none. */
export async function siteNvosTarget(vault: Pick<Vault, "list">): Promise<number | undefined> {
  const versions: number[] = [];
  for (let after = "", isFull = true; isFull; ) {
    const paths = await vault.list(SITE_NVOS_PREFIX, after, PAGE);
    versions.push(...paths.flatMap((path) => siteNvosVersion(path) ?? []));
    after = paths.at(-1) ?? "";
    isFull = paths.length === PAGE;
  }
  return versions.length > 0 ? Math.max(...versions) : undefined;
}
