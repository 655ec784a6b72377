import { note, print, printJson } from "@signalbox/cli/kit/output";
import type { Session } from "@signalbox/cli/kit/session";
import { foldName, PROVIDER_PREFIX } from "@signalbox/console/logins";

export async function endSessions({ args: [name = ""], options, api }: Session): Promise<void> {
  const { endedAt } = await (await api()).sessions.endSessionsOf({ name });
  if (options.json) return printJson({ name, endedAt });
  // Only ended sessions are stored, so the API cannot say that a name had none.
  const isLocal = !foldName(name).startsWith(PROVIDER_PREFIX);
  print(`Ended any sessions of ${isLocal ? "the local login " : ""}${name}.`);
  if (isLocal) note(`If you meant a person who uses single sign-on, name them as ${PROVIDER_PREFIX}${name}.`);
}
