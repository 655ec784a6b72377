import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** The login of outside subscribers to the lifecycle stream. */
export interface EventsLogin {
  /** One address, or several separated by commas. */
  url: string;
  user?: string;
  password?: string;
  /** PEM. With this or a `tls://` address, the connection must be TLS. */
  ca?: string;
}

/** What `signalbox up` and `signalbox demo` write to site.json in their data folder. */
export interface Site {
  api: string;
  /** The folder of an admin's certificates, when the API takes those that `init` wrote. */
  certs?: string;
  database: string;
  /** The console's URL. In a demo it also logs in. */
  console?: string;
  /** The path of the console's logins. */
  console_logins?: string;
  events: EventsLogin;
  pids: Record<string, number[]>;
}

export class NoSiteError extends Error {}

/** Throws NoSiteError when the folder has no site.json. */
export async function readSite(dataDir: string): Promise<Site> {
  const path = join(dataDir, "site.json");
  const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") throw new NoSiteError(`there is no ${path}`);
    throw error;
  });
  let site: Site | null;
  try {
    site = JSON.parse(text);
  } catch {
    // The parser's own message quotes the file, which holds passwords.
    throw new Error(`${path} is not valid JSON`);
  }
  if (typeof site?.api !== "string" || !site.api) throw new Error(`${path} names no API address`);
  return site;
}
