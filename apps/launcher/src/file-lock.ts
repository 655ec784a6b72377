import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

/** Undefined if another holds it. Node has no file locks, but its SQLite does. The kernel frees one however its holder ends. */
export function tryLock(path: string): Disposable | undefined {
  const file = new DatabaseSync(path);
  try {
    file.exec("pragma journal_mode = off; begin exclusive");
    return file;
  } catch (error) {
    file.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    return undefined;
  }
}
