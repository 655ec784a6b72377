import { type TlsPaths, watchTls } from "@signalbox/certificates";
import { type Client, type ConnectOptions, connect } from "@signalbox/client";

/** The adapter's connection to the API, which is made anew when its certificate files change. */
export interface Api extends Disposable {
  client(): Client;
  /** Aborts when the present connection is replaced. */
  replaced(): AbortSignal;
  explain(failure: string): string;
}

export function openApi({ tls, ...options }: ConnectOptions, paths: TlsPaths): Api {
  const files = watchTls("dhcp-adapter", paths);
  const open = (): Client => connect({ ...options, tls: tls && { ...tls, ...files.pem } });
  let client = open();
  let replacing = new AbortController();
  files.onChange(() => {
    client.close();
    replacing.abort();
    [client, replacing] = [open(), new AbortController()];
  });
  return {
    client: () => client,
    replaced: () => replacing.signal,
    explain: files.explain,
    [Symbol.dispose](): void {
      files[Symbol.dispose]();
      client.close();
    },
  };
}
