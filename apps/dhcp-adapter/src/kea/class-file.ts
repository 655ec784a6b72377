// The suppression list lives in a file that Kea's configuration includes, so it outlasts Kea's restarts and reloads.
import { access, constants, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { errorMessage } from "@signalbox/model";
import { readIfPresent, writeFileAtomically } from "@signalbox/servers";
import type { Logger } from "pino";
import {
  type ClientClass,
  type Dhcp4,
  isClassFile,
  isInForce,
  Misconfigured,
  notIncluded,
  withClass,
} from "./config.ts";
import { CommandFailed, type Control } from "./control.ts";

export async function runningConfig(control: Control): Promise<Dhcp4> {
  return (await control<{ Dhcp4: Dhcp4 }>("config-get")).Dhcp4;
}

/** A slip in the path must not cost the site another file, such as Kea's own configuration. */
export async function checkClassFile(path: string): Promise<void> {
  const cure = 'Give --class-file the file that Kea includes, which at first holds {"name": "DROP"}';
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    throw new Misconfigured(`cannot read the class file: ${errorMessage(error)}. ${cure}`);
  });
  if (!isClassFile(text)) throw new Misconfigured(`${path} holds something else, and was left alone. ${cure}`);
  await access(dirname(path), constants.W_OK).catch(() => {
    throw new Misconfigured(`${path} cannot be replaced. Let this user write to ${dirname(path)}`);
  });
}

/** Resolves once the class is both in force and in the file. Kea is not reloaded if it is so already. */
export async function loadClass(control: Control, path: string, wanted: ClientClass, log: Logger): Promise<void> {
  const text = `${JSON.stringify(wanted, null, 2)}\n`;
  const running = await runningConfig(control);
  if (isInForce(running, wanted) && text === (await readIfPresent(path))) return;

  const tested = { Dhcp4: withClass(running, wanted) };
  await control("config-test", tested);
  await writeFileAtomically(path, text, 0o644);
  try {
    await control("config-reload");
  } catch (error) {
    if (!(error instanceof CommandFailed)) throw error;
    // A reload also reads whatever else was edited in Kea's files, and one that fails can leave Kea answering nobody.
    await control("config-set", tested);
    log.error(`${error.message}. It goes on as it ran before, with the new list. Mend its files before it restarts`);
  }
  if (!isInForce(await runningConfig(control), wanted)) throw new Misconfigured(notIncluded(path));
}
