import { watchTls } from "@signalbox/certificates";
import { type Client, connect } from "@signalbox/client";
import { formatAddress, required, type Settings } from "@signalbox/service/settings";
import type { Person } from "./contract.ts";

export interface Clients extends Disposable {
  as(person: Person): Client;
}

/** A connection to the API for each person. All use the console's certificate, and a renewed one is picked up. */
export function openClients({ listen_mode, signalbox }: Settings): Clients {
  const { api } = signalbox.console;
  const address = formatAddress(required(api.address, "signalbox.console.api.address"));
  const open = new Map<string, Client>();
  const paths = { ca: api.ca_file, cert: api.cert_file, key: api.key_file };
  const files = listen_mode === "tls" ? watchTls("console-api", paths) : undefined;

  function closeAll(): void {
    for (const client of open.values()) client.close();
    open.clear();
  }

  // The API refuses calls on a connection whose certificate has expired since it was opened.
  files?.onChange(closeAll);

  return {
    as({ name, role }) {
      const tls = files && { ...files.pem, serverName: api.server_name };
      const key = `${role} ${name}`;
      const client = open.get(key) ?? connect({ address, tls, requester: name, role });
      open.set(key, client);
      return client;
    },
    [Symbol.dispose](): void {
      files?.[Symbol.dispose]();
      closeAll();
    },
  };
}
