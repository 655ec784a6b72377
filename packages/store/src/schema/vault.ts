// Private to credential-vault.
import { bigint, boolean, customType, index, integer, pgSchema, text, timestamp, unique } from "drizzle-orm/pg-core";

export const vault = pgSchema("vault");

const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });
/** Sorts by byte, whatever the database's locale. */
const bytewiseText = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });

export const secrets = vault.table(
  "secrets",
  {
    path: bytewiseText().primaryKey(),
    keyId: text().notNull(),
    /** Nonce, ciphertext and tag. */
    sealed: bytes().notNull(),
  },
  (table) => [index("secrets_by_key").on(table.keyId)],
);

/** Every key that has been the writing one, or is about to be. */
export const keys = vault.table("keys", {
  id: text().primaryKey(),
  writing: boolean().notNull(),
  /** Set only until a new key first writes. A replica that lacks the key deletes the row, which starts the wait again. */
  offeredAt: timestamp({ withTimezone: true }),
});

export const accesses = vault.table(
  "accesses",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
    path: bytewiseText().notNull(),
    caller: text().notNull(),
    action: text().$type<"read" | "write" | "seed" | "delete" | `refused-${string}`>().notNull(),
    /** The day, for reads, which share a row. Null for a change or a refusal, which has a row of its own. */
    readDay: timestamp({ withTimezone: true }),
    firstAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
    lastAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
    count: integer().notNull(),
  },
  (table) => [unique("accesses_by_path").on(table.path, table.caller, table.readDay), index().on(table.firstAt)],
);
