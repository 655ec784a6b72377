export { type Database, inTransaction, isRowError, migrate, openDatabase, type Queryable } from "./database.ts";
