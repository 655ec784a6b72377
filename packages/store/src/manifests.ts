import { hash } from "node:crypto";
import { desc, eq, like, sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";
import { manifests } from "./schema/site.ts";

/** Returns the digest by which it is read. */
export async function storeManifest(db: Queryable, body: string): Promise<string> {
  const digest = hash("sha256", body);
  await db
    .insert(manifests)
    .values({ digest, body })
    .onConflictDoUpdate({ target: manifests.digest, set: { usedAt: sql`now()` } });
  return digest;
}

export async function readManifest(db: Queryable, digest: string): Promise<string> {
  const [row] = await db.select().from(manifests).where(eq(manifests.digest, digest));
  if (!row) throw new Error(`no manifest is stored under the digest ${digest}`);
  return row.body;
}

/** Those that begin with these hexadecimal digits, the last used first. */
export async function findManifestDigests(db: Queryable, prefix: string, limit: number): Promise<string[]> {
  const { digest, usedAt } = manifests;
  const rows = await db
    .select({ digest })
    .from(manifests)
    .where(like(digest, `${prefix}%`))
    .orderBy(desc(usedAt))
    .limit(limit);
  return rows.map((row) => row.digest);
}
