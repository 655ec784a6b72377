import { existsSync } from "node:fs";
import { type Client, rpcFailure } from "@signalbox/client";
import type { Switch } from "@signalbox/proto/api";
import manifest from "../../package.json" with { type: "json" };
import { CliError, EXIT_FAILED } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { jsonValue, note, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";
import { type AddFile, writeArchive } from "./archive.ts";
import { partsOf } from "./parts.ts";
import { type Scope, scopeOf } from "./scope.ts";

/** Two racks. Each file takes minutes and megabytes. */
const MOST_DEVICES = 18;
const DEVICE_TIMEOUT_MS = 21 * 60_000;

interface Options extends SelectionOptions {
  output?: string;
  bmcDump?: boolean;
  techSupport?: boolean;
}

interface Contents {
  files: string[];
  /** These stay on their switches. */
  techSupport: { switchName: string; nvosIp: string; fileName: string }[];
  /** `isExpected` for a part that is not for the caller's role, such as the audit for an operator. */
  leftOut: { part: string; why: string; isExpected: boolean }[];
}

/** A support case is often about a site that is partly down, so a part that fails costs only that part. */
function leaveOut({ leftOut }: Contents, part: string, mayBeDenied = false): (error: unknown) => undefined {
  return (error) => {
    const failure = rpcFailure(error);
    if (!failure) throw error;
    leftOut.push({ part, why: failure.message, isExpected: mayBeDenied && failure.code === "PERMISSION_DENIED" });
  };
}

async function* asLines(
  records: AsyncIterable<object> | Iterable<object>,
  onFailure: (error: unknown) => void,
): AsyncGenerator<string> {
  try {
    for await (const record of records) yield `${JSON.stringify(jsonValue(record))}\n`;
  } catch (error) {
    onFailure(error);
  }
}

async function addDeviceFiles(
  client: Client,
  switches: Switch[],
  { bmcDump, techSupport }: Options,
  contents: Contents,
  add: AddFile,
): Promise<void> {
  const call = { deadline: Date.now() + DEVICE_TIMEOUT_MS };
  const found = await Promise.all(
    switches.map(async ({ id, name }) => {
      const [dump, file] = await Promise.all([
        bmcDump &&
          client.support.collectBmcDump({ switch: id }, call).catch(leaveOut(contents, `the BMC dump of ${name}`)),
        techSupport &&
          client.support
            .generateTechSupport({ switch: id }, call)
            .catch(leaveOut(contents, `the tech-support file of ${name}`)),
      ]);
      return { id, name, dump, file };
    }),
  );
  for (const { id, name, dump, file } of found) {
    // A name is free text, and two switches may have the same.
    if (dump) await add(`bmc-dumps/${name.replace(/[^\w-]+/g, "_").slice(0, 64)}.${id}.dump`, [dump.content]);
    if (file) contents.techSupport.push({ switchName: name, ...file });
  }
}

function report(path: string, { switches, racks }: Scope, { techSupport, leftOut }: Contents): void {
  print([
    `Wrote ${path}, about ${count(switches.length, "switch")} and ${count(racks.length, "rack")}.`,
    ...techSupport.map(
      ({ switchName, nvosIp, fileName }) =>
        `${switchName}: fetch ${fileName} from ${nvosIp} by SFTP, with the NVOS login.`,
    ),
  ]);
  note(leftOut.map(({ part, why }) => `warning: it lacks ${part}: ${why}`));
}

export async function supportBundle(session: Session<Options>): Promise<void> {
  const { options } = session;
  const madeAt = new Date();
  const path = options.output ?? `signalbox-support-${madeAt.toISOString().replace(/[-:]|\.\d+/g, "")}.zip`;
  if (existsSync(path)) throw new CliError(`${path} exists already; name another file with --output`);
  const client = await session.api();
  const scope = await scopeOf(client, session);
  const asksDevices = options.bmcDump || options.techSupport;
  if (asksDevices && scope.switches.length > MOST_DEVICES) {
    throw new CliError(
      `--bmc-dump and --tech-support take at most ${MOST_DEVICES} switches, and ${scope.switches.length} are selected; name some, or use --rack`,
    );
  }

  const contents: Contents = { files: [], techSupport: [], leftOut: [] };
  await writeArchive(path, async (addFile) => {
    const add: AddFile = (name, content) => {
      contents.files.push(name);
      return addFile(name, content);
    };
    for (const [name, records] of Object.entries(partsOf(client, scope)))
      await add(`${name}.jsonl`, asLines(records(), leaveOut(contents, `all or part of ${name}.jsonl`, true)));
    if (asksDevices) {
      note("Waiting for the switches to write their files, which takes minutes.");
      await addDeviceFiles(client, scope.switches, options, contents, add);
    }
    const about = { madeAt, cliVersion: manifest.version, isWholeSite: scope.isSite, ...contents };
    await addFile("contents.json", [JSON.stringify(jsonValue(about), null, 2)]);
  });

  if (options.json) printJson({ file: path, ...contents });
  else report(path, scope, contents);
  if (contents.leftOut.some(({ isExpected }) => !isExpected)) process.exitCode = EXIT_FAILED;
}
