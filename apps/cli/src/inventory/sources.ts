// `import` reads files, or NICo's database.
import { CliError } from "../kit/errors.ts";
import { readSecret } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import type { NicoOptions } from "./from-nico.ts";
import { importFiles } from "./import.ts";

const WHERE_URL_GOES = "put NICo's URL in NICO_DATABASE_URL, or in a file that --nico-url-file names";

export async function importFromSource(session: Session<NicoOptions>): Promise<void> {
  const { fromNico, bringUp, nicoUrlFile, rack, all, logins, again } = session.options;
  // A message about a file would repeat its name.
  const hasUrl = [...session.args, nicoUrlFile, logins, ...(rack ?? [])].some((word) =>
    /^postgres(ql)?:\/\//.test(word ?? ""),
  );
  if (hasUrl)
    throw new CliError(
      `a database's URL is a secret, so it is never an argument; use --from-nico, and ${WHERE_URL_GOES}`,
    );
  if (fromNico) {
    if (bringUp) throw new CliError("--from-nico adopts, so it cannot be given with --bring-up");
    if (session.args.length > 0) throw new CliError("--from-nico reads NICo's database, and takes no files");
    const url = nicoUrlFile ? await readSecret("URL of NICo's database", nicoUrlFile) : process.env.NICO_DATABASE_URL;
    if (!url) throw new CliError(WHERE_URL_GOES);
    // Only this source needs PostgreSQL's driver.
    return (await import("./from-nico.ts")).importFromNico(session, url);
  }
  // A --rack that was ignored would import the whole of a file.
  const [stray] =
    Object.entries({ "nico-url-file": nicoUrlFile, rack, all, logins, again }).find(([, value]) => value) ?? [];
  if (stray) throw new CliError(`--${stray} is only for --from-nico`);
  if (session.args.length === 0) throw new CliError("name the files to import, or give --from-nico");
  return importFiles(session);
}
