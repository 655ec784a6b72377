// Before the old CA is dropped, each server is asked for its certificate. One that was not reloaded would otherwise go
// unnoticed until a service next connects.
import { askServer, type Server, watchTls } from "@signalbox/certificates";
import { CliError } from "@signalbox/cli/kit/errors";
import { errorMessage } from "@signalbox/model";
import { natsServers, postgresServers } from "@signalbox/service";
import { databaseUrlOf, loadSettings } from "@signalbox/service/settings";
import type { Authority } from "../init/certificates.ts";
import { isIssuedBy } from "../init/identities.ts";
import { API_FOLDER, DEFAULT_NATS, DEFAULT_POSTGRES } from "../init/layout.ts";
import type { ServerName } from "../init/passwords.ts";
import type { SecretsFolder } from "../init/secrets-folder.ts";
import { isPrivate } from "./rotating-server.ts";

export interface ServerOptions {
  data: string;
  config?: string[];
  force?: boolean;
}

const isUnnamed = ({ address }: Server): boolean => [DEFAULT_POSTGRES, DEFAULT_NATS].includes(address);

/** The default names are Compose's. In their place `up` has private servers, which use no certificate. */
export function serversOf(folder: SecretsFolder, { config, data }: ServerOptions): Server[] {
  const { settings } = loadSettings(config, process.env, folder.pathOf(API_FOLDER));
  return [...postgresServers(databaseUrlOf(settings)), ...natsServers(settings.signalbox.nats)].filter(
    (server) => !(isUnnamed(server) && isPrivate(server.protocol as ServerName, data)),
  );
}

export async function requireNoneServes(old: Authority, folder: SecretsFolder, options: ServerOptions): Promise<void> {
  using tls = watchTls("check", {});
  for (const server of serversOf(folder, options)) {
    const what = `${server.protocol} at ${server.address}`;
    const served = await askServer(server, tls).catch((error: unknown) => {
      if (options.force) return undefined;
      const advice = isUnnamed(server) ? "for a site of `up`, name its folder with --data; otherwise " : "";
      throw new CliError(
        `cannot ask ${what} for its certificate: ${errorMessage(error)}; ${advice}add --force if \`certificate list --kind server\` shows the new CA as its issuer`,
      );
    });
    if (served && isIssuedBy(served, old))
      throw new CliError(`${what} still serves a certificate from the old CA; give it its new tls.crt, and reload it`);
  }
}
