import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Signalbox's part of an XDG folder. `named` is the folder's variable, which counts only as a whole path. */
export function userFolder(named: string | undefined, underHome: string): string {
  return join(named && isAbsolute(named) ? named : join(homedir(), underHome), "signalbox");
}
