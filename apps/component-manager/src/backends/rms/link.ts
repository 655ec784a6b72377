import { type RpcClient, rpcClient } from "@signalbox/proto/grpc";
import { type NodeInfo, RackManagerService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { required, rmsTlsFiles, type Settings } from "@signalbox/service/settings";
import type { Node } from "../backend.ts";
import { createConnection } from "../connection.ts";
import { nodeInfo } from "./nodes.ts";

export type Rms = RpcClient<RackManagerService> & RpcClient<RackManagerV2Service>;

/** What every kind of call to RMS needs. */
export interface Link {
  callTimeoutMs: number;
  /** Calls made through the result end by `deadline`, a time of day. If this rejects, nothing was sent. */
  open(deadline: number): Promise<Rms>;
  ready(): Promise<void>;
  describe(nodes: Node[]): NodeInfo[];
  close(): void;
}

const SERVICES = { ...RackManagerService, ...RackManagerV2Service };

export function createLink(settings: Settings): Link {
  const { call_timeout: callTimeoutMs, nvue_port: nvuePort } = settings.signalbox.backend;
  const connection = createConnection({
    name: "RMS",
    url: required(settings.rms.api_url, "rms.api_url"),
    tls: rmsTlsFiles(settings),
    callTimeoutMs,
    keepaliveMs: 30_000,
    probe: (client, deadline) => rpcClient(RackManagerService, client).getVersion({}, { deadline }),
  });
  return {
    callTimeoutMs,
    open: async (deadline) => rpcClient(SERVICES, await connection.open(), () => ({ deadline })),
    ready: async () => void (await connection.open()),
    describe: (nodes) => nodes.map((node) => nodeInfo(node, nvuePort)),
    close: connection.close,
  };
}
