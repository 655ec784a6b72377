// The keys of the key file, checked against the database before any of them is used.
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { VaultKey } from "@signalbox/proto/internal";
import { SettingsError } from "@signalbox/service/settings";
import { type Database, inTransaction, type Queryable } from "@signalbox/store";
import { keys, secrets } from "@signalbox/store/vault";
import { count, desc, eq, sql } from "drizzle-orm";
import type { Logger } from "pino";
import { type Key, keyFrom } from "./cipher.ts";

type Keys = [newest: Key, ...older: Key[]];

export interface Keyring {
  /** In the order of the file. */
  ids(): [string, ...string[]];
  find(id: string): Key | undefined;
  /** Loads the file if it has changed. An unusable file is logged once, and the keys in use stay. */
  reload(): Promise<void>;
}

const refusal = (file: string, cause: string): Error => new SettingsError(`signalbox.vault.key_file: ${file} ${cause}`);

export async function readKeys(file: string): Promise<Keys> {
  const text = await readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
    throw refusal(file, `cannot be read (${error.code})`);
  });
  return parseKeys(text, file);
}

/** A line for a key file. */
export const newKeyLine = (): string => `${randomBytes(32).toString("base64")}\n`;

export function keyIdsOf(text: string, file: string): string[] {
  return parseKeys(text, file).map(({ id }) => id);
}

function parseKeys(text: string, file: string): Keys {
  const [first, ...rest] = text.split("\n").flatMap((written, index) => {
    const line = written.trim();
    if (line === "" || line.startsWith("#")) return [];
    if (/^[\w+/-]{43}=?$/.test(line)) return [keyFrom(Buffer.from(line, "base64"))];
    throw refusal(file, `line ${index + 1} is not 32 bytes as base64; make a key with "openssl rand -base64 32"`);
  });
  if (!first) throw refusal(file, "holds no key");
  return [first, ...rest];
}

export async function neededKeys(db: Queryable): Promise<VaultKey[]> {
  const known = await db
    .select({ id: keys.id, writing: keys.writing, secrets: count(secrets.path) })
    .from(keys)
    .leftJoin(secrets, eq(secrets.keyId, keys.id))
    .groupBy(keys.id)
    .orderBy(desc(keys.writing), keys.id);
  return known.filter((key) => key.writing || key.secrets > 0);
}

export async function requireNeededKeys(db: Queryable, file: string, offered: Keys): Promise<void> {
  const missing = (await neededKeys(db)).find(({ id }) => !offered.some((key) => key.id === id));
  if (!missing) return;
  const has = offered.map(({ id }) => id).join(", ");
  const needs = `the vault needs key ${missing.id} (${missing.secrets} secrets), and the file holds ${has}`;
  throw refusal(file, `holds the wrong key: ${needs}. Nothing was changed`);
}

/** Refuses a file that lacks a needed key. A new site writes with the first, and the lock lets one replica's key win. */
async function adopt(db: Database, file: string, offered: Keys): Promise<void> {
  await inTransaction(db, async (tx) => {
    await tx.execute(sql`lock table ${keys} in exclusive mode`);
    await requireNeededKeys(tx, file, offered);
    const [{ id }] = offered;
    if ((await tx.select().from(keys)).length === 0) await tx.insert(keys).values({ id, writing: true });
  });
}

export async function openKeyring(db: Database, file: string, log: Logger): Promise<Keyring> {
  const ids = (list: Keys): string => list.map(({ id }) => id).join(", ");
  let held = await readKeys(file);
  await adopt(db, file, held);
  log.info({ keys: ids(held) }, "loaded the key file");

  let reloading: Promise<void> | undefined;
  let complaint = "";
  async function reload(): Promise<void> {
    try {
      const offered = await readKeys(file);
      if (ids(offered) !== ids(held)) {
        await adopt(db, file, offered);
        held = offered;
        log.info({ keys: ids(held) }, "loaded the key file");
      }
      complaint = "";
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      if (error.message !== complaint) log.error({ err: error }, "ignoring the changed key file");
      complaint = error.message;
    }
  }

  return {
    ids: () => held.map(({ id }) => id) as [string, ...string[]],
    find: (id) => held.find((key) => key.id === id),
    reload() {
      reloading ??= reload().finally(() => {
        reloading = undefined;
      });
      return reloading;
    },
  };
}
