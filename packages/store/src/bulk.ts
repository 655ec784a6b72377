// Many rows in one statement with one parameter, whatever their number.
import { type Column, getTableColumns, type InferInsertModel, type InferSelectModel, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queryable } from "./database.ts";

type Key<Table extends PgTable> = keyof InferSelectModel<Table> & string;

export function anyOf(column: Column | SQL, values: readonly (string | number)[]): SQL {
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

/** The rows as a relation named `given`, with those of the table's columns that the first row has. */
function given(table: PgTable, rows: readonly object[]): { relation: SQL; columns: string[] } {
  const keys = Object.keys(getTableColumns(table)).filter((key) => key in (rows[0] ?? {}));
  const columns = keys.map(toSnakeCase);
  const records = (rows as Record<string, unknown>[]).map((row) =>
    Object.fromEntries(keys.map((key, index) => [columns[index], row[key]])),
  );
  return { relation: sql`json_populate_recordset(null::${table}, ${JSON.stringify(records)}) as given`, columns };
}

function list(columns: string[], format: (name: string) => string = (name) => name): SQL {
  return sql.raw(columns.map((column) => format(`"${column}"`)).join(", "));
}

/** Inserts in the order given. `rest` is what follows the values, such as an `on conflict` clause. */
export async function insertRows<Table extends PgTable, Returned extends Record<string, unknown> = never>(
  db: Queryable,
  table: Table,
  rows: readonly InferInsertModel<Table>[],
  rest: SQL = sql``,
): Promise<Returned[]> {
  if (rows.length === 0) return [];
  const { relation, columns } = given(table, rows);
  const result = await db.execute(
    sql`insert into ${table} (${list(columns)}) select ${list(columns)} from ${relation} ${rest}`,
  );
  return result.rows as Returned[];
}

export async function upsertRows<Table extends PgTable>(
  db: Queryable,
  table: Table,
  key: Key<Table>,
  rows: readonly InferInsertModel<Table>[],
): Promise<void> {
  const assignments = list(given(table, rows.slice(0, 1)).columns, (name) => `${name} = excluded.${name}`);
  await insertRows(db, table, rows, sql`on conflict (${list([toSnakeCase(key)])}) do update set ${assignments}`);
}

/** Sets, on the row with each one's key, the columns that the first of them has. */
export async function updateRows<Table extends PgTable>(
  db: Queryable,
  table: Table,
  key: Key<Table>,
  rows: readonly Partial<InferSelectModel<Table>>[],
): Promise<void> {
  if (rows.length === 0) return;
  const { relation, columns } = given(table, rows);
  const name = toSnakeCase(key);
  const assignments = list(
    columns.filter((column) => column !== name),
    (column) => `${column} = given.${column}`,
  );
  const own = sql`${table}.${list([name])}`;
  // The list of keys is for the planner, which cannot tell how few rows the JSON holds.
  const keys = rows.map((row) => row[key] as string);
  await db.execute(
    sql`update ${table} set ${assignments} from ${relation} where ${own} = given.${list([name])} and ${anyOf(own, keys)}`,
  );
}
