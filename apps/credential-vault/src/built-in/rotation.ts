import type { Database } from "@signalbox/store";
import { keys, secrets } from "@signalbox/store/vault";
import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { Unreadable } from "../backend.ts";
import { seal, unseal } from "./cipher.ts";
import type { Keyring } from "./keyring.ts";

const PAGE = 500;

/** Moves secrets from older keys to the writing one, and returns how many. Those that do not open stay as they are. */
export async function reencrypt(db: Database, keyring: Keyring, stopping: AbortSignal): Promise<number> {
  const known = await db.select().from(keys);
  const target = keyring.find(known.find(({ writing }) => writing)?.id ?? "");
  if (!target) return 0;
  const older = known.filter(({ writing, offeredAt }) => !writing && !offeredAt).map(({ id }) => id);

  let moved = 0;
  let after: string | undefined = older.length > 0 ? "" : undefined;
  while (after !== undefined && !stopping.aborted) {
    const rows: (typeof secrets.$inferSelect)[] = await db
      .select()
      .from(secrets)
      .where(and(inArray(secrets.keyId, older), gt(secrets.path, after)))
      .orderBy(secrets.path)
      .limit(PAGE);
    after = rows.at(-1)?.path;
    const changes = rows.flatMap(({ path, keyId, sealed }) => {
      const key = keyring.find(keyId);
      const login = key && unseal(key, path, sealed);
      return !login || login instanceof Unreadable ? [] : [{ path, was: sealed, sealed: seal(target, path, login) }];
    });
    if (changes.length === 0) continue;
    const column = (name: "path" | "was" | "sealed"): unknown => sql.param(changes.map((change) => change[name]));
    // A secret written since it was read is left alone, and so is a locked one: rotation never waits on a request.
    const { rowCount } = await db.execute(sql`
      with free as (
        select path, change.sealed from ${secrets}
        join unnest(${column("path")}::text[], ${column("was")}::bytea[], ${column("sealed")}::bytea[])
          as change (changed_path, was, sealed) on path = changed_path
        where ${eq(secrets.sealed, sql`was`)}
          and exists (select from ${keys} where id = ${target.id} and writing for share)
        for update of secrets skip locked)
      update ${secrets} set key_id = ${target.id}, sealed = free.sealed from free where ${secrets.path} = free.path`);
    moved += rowCount ?? 0;
  }
  return moved;
}
