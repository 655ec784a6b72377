// Secrets encrypted in PostgreSQL. Rows are locked in order of path.

import type { Login } from "@signalbox/proto/internal";
import { repeat, type ServiceContext } from "@signalbox/service";
import { required } from "@signalbox/service/settings";
import { type Database, inTransaction, openReserve, type Queryable } from "@signalbox/store";
import { keys, secrets } from "@signalbox/store/vault";
import { gauge, reportGauges } from "@signalbox/telemetry";
import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import { type Backend, type Stored, Unreadable } from "../backend.ts";
import { type Key, seal, unseal } from "./cipher.ts";
import { type Keyring, neededKeys, openKeyring } from "./keyring.ts";
import { reencrypt } from "./rotation.ts";
import { advanceSuccession, KEY_FILE_POLL_MS } from "./succession.ts";

type Sealed = typeof secrets.$inferSelect;

const isOneOf = (paths: string[]): SQL => sql`${secrets.path} = any(${sql.param(paths)})`;

export function readSealed(db: Queryable, paths: string[]): Promise<Sealed[]> {
  return db.select().from(secrets).where(isOneOf(paths));
}

/** One result for each path, in order. */
export function unsealAll(paths: string[], rows: Sealed[], find: Keyring["find"]): Stored[] {
  const found = new Map<string, Stored>();
  for (const { path, keyId, sealed } of rows) {
    const key = find(keyId);
    found.set(path, key ? unseal(key, path, sealed) : new Unreadable("the secret is damaged: it names no known key"));
  }
  return paths.map((path) => found.get(path));
}

function builtInBackend(db: Database, reserve: Database, keyring: Keyring): Backend {
  /**
   * The database names the writing key. This replica's key file may be out of date, and its first key about to be
   * removed.
   */
  async function writingKey(): Promise<Key> {
    const [{ id = "" } = {}] = await db.select().from(keys).where(eq(keys.writing, true));
    await catchUp([id]);
    const key = keyring.find(id);
    if (!key) throw new Error("the database names no writing key; restart credential-vault");
    return key;
  }

  /**
   * Returns the paths that were written. The key's row is held meanwhile, so nothing is sealed with a key after it has
   * been replaced, and a key that no secret needs can be dropped.
   */
  async function insert(logins: Map<string, Login>, onConflict: SQL): Promise<string[]> {
    if (logins.size === 0) return [];
    const key = await writingKey();
    const sealed = [...logins].map(([path, login]) => seal(key, path, login));
    const written = await inTransaction(db, async (tx) => {
      const [held] = await tx.select().from(keys).where(eq(keys.id, key.id)).for("share");
      if (!held?.writing) return undefined;
      return tx.execute<{ path: string }>(sql`
        insert into ${secrets} (path, key_id, sealed)
        select path, ${key.id}, sealed
        from unnest(${sql.param([...logins.keys()])}::text[], ${sql.param(sealed)}::bytea[]) as given (path, sealed)
        order by path collate "C"
        on conflict (path) ${onConflict} returning path`);
    });
    return written ? written.rows.map(({ path }) => path) : insert(logins, onConflict);
  }

  /**
   * Another replica may already write with a new key. The key file is read again before such a secret counts as
   * unreadable.
   */
  async function catchUp(keyIds: string[]): Promise<void> {
    const lacking = (): string[] => keyIds.filter((id) => !keyring.find(id));
    if (lacking().length === 0) return;
    await keyring.reload();
    const [real] = await db.select().from(keys).where(inArray(keys.id, lacking()));
    if (real) throw new Error(`this replica's key file lacks key ${real.id}, which another replica writes with`);
  }

  return {
    async read(paths, isEmergency) {
      const rows = await readSealed(isEmergency ? reserve : db, paths);
      await catchUp(rows.map(({ keyId }) => keyId));
      return unsealAll(paths, rows, keyring.find);
    },
    async write(logins) {
      await insert(logins, sql`do update set key_id = excluded.key_id, sealed = excluded.sealed`);
      return new Map();
    },
    async create(logins) {
      const created = new Set(await insert(logins, sql`do nothing`));
      return new Map([...logins.keys()].map((path) => [path, created.has(path)]));
    },
    async delete(paths) {
      const locked = db
        .select({ path: secrets.path })
        .from(secrets)
        .where(isOneOf(paths))
        .orderBy(secrets.path)
        .for("update");
      await db.delete(secrets).where(inArray(secrets.path, locked));
      return new Map();
    },
    async list(prefix, after, limit) {
      const rows = await db
        .select({ path: secrets.path })
        .from(secrets)
        .where(and(sql`starts_with(${secrets.path}, ${prefix})`, gt(secrets.path, after)))
        .orderBy(secrets.path)
        .limit(limit);
      return rows.map(({ path }) => path);
    },
    keys: () => neededKeys(db),
  };
}

export async function startBuiltInBackend(context: ServiceContext): Promise<Backend> {
  const { settings, db, log, onStop } = context;
  const keyring = await openKeyring(db, required(settings.signalbox.vault.key_file, "signalbox.vault.key_file"), log);

  async function underOlderKeys(): Promise<number> {
    return (await neededKeys(db)).reduce((sum, key) => sum + (key.writing ? 0 : key.secrets), 0);
  }

  const reported = new Set<string>();
  repeat(context, "follow the key file", KEY_FILE_POLL_MS, async () => {
    await keyring.reload();
    const obstacle = await advanceSuccession(db, keyring.ids());
    if (!obstacle || reported.has(obstacle)) return;
    reported.add(obstacle);
    log.warn(obstacle);
  });

  repeat(context, "rotate the key", KEY_FILE_POLL_MS, async (stopping) => {
    const moved = await reencrypt(db, keyring, stopping);
    if (moved > 0) log.info({ moved, remaining: await underOlderKeys() }, "re-encrypted secrets");
  });

  const meaning = "Secrets that a key rotation has yet to re-encrypt";
  onStop(
    reportGauges(async () => [gauge("signalbox_vault_secrets_under_older_keys", meaning, await underOlderKeys())]),
  );

  const reserve = openReserve(db, log);
  onStop(() => reserve.$client.end());
  return builtInBackend(db, reserve, keyring);
}
