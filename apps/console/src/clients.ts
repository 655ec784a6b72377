import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { type Client, connect, type TlsOptions } from "@signalbox/client";
import { formatAddress, required, type Settings } from "@signalbox/service/settings";
import type { Person } from "./contract.ts";

export interface Clients extends Disposable {
  as(person: Person): Client;
}

export const readPem = (path: string | undefined): Buffer | undefined => (path ? readFileSync(path) : undefined);

/** A connection to the API for each person. All use the console's certificate, and a renewed one is picked up. */
export function openClients({ listen_mode, signalbox }: Settings): Clients {
  const { api } = signalbox.console;
  const address = formatAddress(required(api.address, "signalbox.console.api.address"));
  const open = new Map<string, Client>();
  let tls: TlsOptions | undefined;

  function closeAll(): void {
    for (const client of open.values()) client.close();
    open.clear();
  }

  function readTls(): TlsOptions | undefined {
    if (listen_mode !== "tls") return undefined;
    const [ca, cert, key] = [api.ca_file, api.cert_file, api.key_file].map(readPem);
    return { ca, cert, key, serverName: api.server_name };
  }

  return {
    as({ name, role }) {
      const current = readTls();
      if (!isDeepStrictEqual(current, tls)) closeAll();
      tls = current;
      const key = `${role} ${name}`;
      const client = open.get(key) ?? connect({ address, tls, requester: name, role });
      open.set(key, client);
      return client;
    },
    [Symbol.dispose]: closeAll,
  };
}
