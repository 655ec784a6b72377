// The API over mutual TLS, with the certificates that `signalbox init` makes.
import { join } from "node:path";
import { connect } from "@signalbox/client";
import { main as componentManager } from "@signalbox/component-manager";
import { main as credentialVault } from "@signalbox/credential-vault";
import { startServers } from "@signalbox/testing";
import { initSite } from "../../apps/launcher/src/init/init.ts";
import { identityIn, SERVERS } from "./identity.fixture.ts";

export type SecureApi = Awaited<ReturnType<typeof startSecureApi>>;

export async function startSecureApi() {
  await using cleanUp = new AsyncDisposableStack();
  const servers = cleanUp.adopt(await startServers(), ({ stop }) => stop());
  const secrets = join(servers.dir, "secrets");
  await initSite(secrets, {
    ...SERVERS,
    client: ["viewer", "operator", "dhcp", "health", "scheduler", "unmapped", "portal"],
  });
  const settings = {
    listen_mode: "tls",
    tls: {
      identity_pemfile_path: join(secrets, "component-manager/tls.crt"),
      identity_keyfile_path: join(secrets, "component-manager/tls.key"),
      root_cafile_path: join(secrets, "component-manager/ca.crt"),
    },
    component_manager: { nv_switch_backend: "mock" },
    signalbox: {
      access: {
        clients: {
          viewer: "viewer",
          operator: "operator",
          admin: "admin",
          dhcp: "dhcp",
          health: "health",
          scheduler: "scheduler",
        },
        proxies: { portal: "operator" },
      },
    },
  };
  await servers.start("credential-vault", credentialVault);
  const address = (await servers.start("component-manager", componentManager, settings)).addresses.api as string;

  const { ca } = identityIn(join(secrets, "clients/admin"));
  /** With no name, there is no client certificate. */
  const tlsOf = (name?: string) => ({
    ...(name ? identityIn(join(secrets, "clients", name)) : { ca }),
    serverName: "localhost",
  });
  const owned = cleanUp.move();
  return {
    servers,
    secrets,
    settings,
    address,
    tlsOf,
    as: (name?: string, options = {}) =>
      owned.adopt(connect({ address, tls: tlsOf(name), ...options }), ({ close }) => close()),
    stop: () => owned.disposeAsync(),
  };
}
