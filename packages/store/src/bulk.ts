// Many rows in one statement with one parameter, whatever their number.
import {
  type Column,
  getTableColumns,
  type InferInsertModel,
  type InferSelectModel,
  type Placeholder,
  type SQL,
  sql,
} from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queryable } from "./database.ts";

type Key<Table extends PgTable> = keyof InferSelectModel<Table> & string;

export function anyOf(column: Column | SQL, values: readonly (string | number)[] | Placeholder): SQL {
  return sql`${column} = any(${sql.param(values)})`;
}

/** The database's clock is the only one that stored times come from. */
export const NOW_MICROS: SQL<number> = sql`(extract(epoch from clock_timestamp()) * 1000000)::bigint`.mapWith(Number);

export async function nowMicros(db: Queryable): Promise<number> {
  const { rows } = await db.execute<{ now: string }>(sql`select ${NOW_MICROS} as now`);
  return Number(rows[0]?.now);
}

export function fromNow(ms: number): SQL<Date> {
  return sql`clock_timestamp() + ${ms} * interval '1 millisecond'`;
}

export function later(micros: number, ms: number): Date {
  return new Date(Math.floor(micros / 1000) + ms);
}

type Row = Record<string, unknown>;

/** Those of the table's columns that the first row has, and the rows under those names. */
function asColumns(table: PgTable, rows: readonly object[]): { columns: string[]; records: Row[] } {
  const keys = Object.keys(getTableColumns(table)).filter((key) => key in (rows[0] ?? {}));
  const columns = keys.map(toSnakeCase);
  const records = (rows as Row[]).map((row) => {
    const record: Row = {};
    for (const [index, key] of keys.entries()) record[columns[index] as string] = row[key];
    return record;
  });
  return { columns, records };
}

function list(columns: string[], format: (name: string) => string = (name) => name): SQL {
  return sql.raw(columns.map((column) => format(`"${column}"`)).join(", "));
}

/** The statement that inserts the rows in the order given. */
export function insertion<Table extends PgTable>(table: Table, rows: readonly InferInsertModel<Table>[]): SQL {
  const { columns, records } = asColumns(table, rows);
  return sql`insert into ${table} (${list(columns)})
    select ${list(columns)} from json_populate_recordset(null::${table}, ${JSON.stringify(records)})`;
}

/** `rest` is what follows the values, such as an `on conflict` clause. */
export async function insertRows<Table extends PgTable, Returned extends Row = never>(
  db: Queryable,
  table: Table,
  rows: readonly InferInsertModel<Table>[],
  rest: SQL = sql``,
): Promise<Returned[]> {
  if (rows.length === 0) return [];
  return (await db.execute(sql`${insertion(table, rows)} ${rest}`)).rows as Returned[];
}

export async function upsertRows<Table extends PgTable>(
  db: Queryable,
  table: Table,
  key: Key<Table>,
  rows: readonly InferInsertModel<Table>[],
): Promise<void> {
  const assignments = list(asColumns(table, rows.slice(0, 1)).columns, (name) => `${name} = excluded.${name}`);
  await insertRows(db, table, rows, sql`on conflict (${list([toSnakeCase(key)])}) do update set ${assignments}`);
}

/**
 * Sets, on the row with each one's key, the columns that the first of them has. An undefined value leaves its column
 * as it is. `more` are further assignments, for every row.
 */
export async function updateRows<Table extends PgTable>(
  db: Queryable,
  table: Table,
  key: Key<Table>,
  rows: readonly Partial<InferSelectModel<Table>>[],
  ...more: SQL[]
): Promise<void> {
  if (rows.length === 0) return;
  const name = toSnakeCase(key);
  const { columns, records } = asColumns(table, rows);
  const changed = columns.filter((column) => column !== name);
  const keys = records.map((record) => record[name] as string);
  const byKey = JSON.stringify(Object.fromEntries(records.map((record) => [record[name], record])));
  const ownKey = sql`own.${list([name])}`;
  // Each row looks its values up. As a join, this is planned to cost the square of the batch, or the whole table.
  const values = sql`(${list(changed)}) =
    (select ${list(changed)} from jsonb_populate_record(own, ${byKey}::jsonb -> ${ownKey}::text))`;
  const assignments = sql.join(changed.length > 0 ? [values, ...more] : more, sql`, `);
  await db.execute(sql`update ${table} as own set ${assignments} where ${anyOf(ownKey, keys)}`);
}

/** `after`, with undefined for each value that is the very one of `before`. */
export function changesFrom<Values extends object>(before: Values, after: Partial<Values>): Partial<Values> {
  const changes = { ...after };
  for (const key in changes) if (changes[key] === before[key]) changes[key] = undefined;
  return changes;
}

/** For `updateRows`: tells a controller that its object was changed by somebody else. */
export const EDITED: SQL = sql`revision = own.revision + 1, due_at = now()`;

/** For an outer column in a subquery. In a select from one table, drizzle leaves the table off a column that is not nested. */
export function outer(column: Column | SQL): SQL {
  return sql`${column}`;
}
