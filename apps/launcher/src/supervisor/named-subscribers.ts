import { existsSync } from "node:fs";
import { join } from "node:path";
import { namedSubscriber } from "@signalbox/model";
import { NATS_MONITOR } from "@signalbox/servers";
import { byUser, Passwords } from "../init/passwords.ts";
import { SecretsFolder } from "../init/secrets-folder.ts";

/** Their passwords by user, for the private NATS. A folder without authority/, or of an earlier version, has none. */
export async function namedSubscribersIn(dir: string | undefined): Promise<Record<string, string>> {
  if (!dir || !existsSync(join(dir, "authority/nats", NATS_MONITOR))) return {};
  const { accepted } = await Passwords.read(new SecretsFolder(dir), "nats");
  return byUser(accepted.filter(({ user }) => namedSubscriber(user)));
}
