import { type RpcClient, rpcClient } from "@signalbox/proto/grpc";
import { NVSwitchManagerService } from "@signalbox/proto/nsm";
import { nsmTlsFiles, required, type Settings } from "@signalbox/service/settings";
import { createConnection } from "../connection.ts";

export type Nsm = RpcClient<NVSwitchManagerService>;

export interface Link {
  callTimeoutMs: number;
  /** Each call made through the result has one call timeout. If this rejects, nothing was sent. */
  open(): Promise<Nsm>;
  close(): void;
}

export function createLink(settings: Settings): Link {
  const { url, tls } = required(settings.component_manager?.nsm, "component_manager.nsm.url");
  const callTimeoutMs = settings.signalbox.backend.call_timeout;
  const connection = createConnection({
    name: "NSM",
    url,
    tls: nsmTlsFiles(settings),
    serverName: tls?.domain,
    callTimeoutMs,
    // A Go server hangs up on a client that pings more often.
    keepaliveMs: 300_000,
    probe: (client, deadline) => rpcClient(NVSwitchManagerService, client).listBundles({}, { deadline }),
  });
  return {
    callTimeoutMs,
    open: async () =>
      rpcClient(NVSwitchManagerService, await connection.open(), () => ({ deadline: Date.now() + callTimeoutMs })),
    close: connection.close,
  };
}
