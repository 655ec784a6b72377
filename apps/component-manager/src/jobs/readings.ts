// Questions about a switch that change nothing, and so need no ledger.
import { createBatcher } from "@signalbox/batch";
import { busClient } from "@signalbox/bus";
import { bmcLoginPath, errorMessage, foreignText } from "@signalbox/model";
import { GatewayServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import type { LimitFunction } from "p-limit";
import type { Backend, Node, Placement } from "../backends/backend.ts";
import type { Nodes } from "./nodes.ts";

export interface Readings {
  placement(switchId: string): Promise<Placement>;
  power(switchId: string): Promise<string>;
}

/** The switch lacks an address or a login, so the backend was not asked. */
export class NoEndpoint extends Error {}

/** A controller has stopped waiting by then. */
const WANTED_FOR_MS = 5_000;

export function createReadings(
  { bus, log }: Pick<ServiceContext, "bus" | "log">,
  backend: Backend,
  nodes: Nodes,
  limit: LimitFunction,
): Readings {
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: WANTED_FOR_MS });

  /** Readings get a small share of the calls in flight, so that ones that hang hold up no change. */
  function batched<Result>(read: (batch: Node[]) => Promise<(Result | Error)[]>): (node: Node) => Promise<Result> {
    const add = createBatcher<{ node: Node; wantedUntil: number }, Result>({
      maxSize: 64,
      concurrency: Math.ceil(limit.concurrency / 4),
      lingerMs: 10,
      async run(items) {
        const now = performance.now();
        const wanted = new Map(items.filter((item) => item.wantedUntil > now).map(({ node }) => [node.id, node]));
        const results = wanted.size > 0 ? await limit(read, [...wanted.values()]) : [];
        const byId = new Map([...wanted.keys()].map((id, index) => [id, results[index] as Result | Error]));
        return items.map(({ node }) =>
          byId.has(node.id) ? (byId.get(node.id) as Result) : new Error("too many wait"),
        );
      },
    });
    return (node) => add({ node, wantedUntil: performance.now() + WANTED_FOR_MS });
  }
  const readPlacement = batched((batch) => backend.readPlacement(batch));
  const readPower = batched((batch) => backend.readPower(batch));

  return {
    async placement(switchId) {
      const target = await nodes.managed(switchId, ["nvos-address", "nvos-login"]);
      if (typeof target === "string") throw new NoEndpoint(target);
      return readPlacement(target);
    },
    async power(switchId) {
      const target = await nodes.managed(switchId, ["bmc-address", "bmc-login"]);
      if (typeof target === "string") throw new Error(target);
      const state = await readPower(target).catch((error: unknown) =>
        log.warn({ id: switchId }, `the backend cannot read the power state: ${foreignText(errorMessage(error))}`),
      );
      if (state === "on" || state === "off") return state;
      // NSM cannot tell, and RMS may be the reason why the question is asked.
      const bmc = { mac: target.bmcMac, ip: target.bmc?.ip ?? "", loginPaths: [bmcLoginPath(target.bmcMac)] };
      const { result } = await gateway.inspectBmc({ bmc, withInventory: false });
      return result?.$case === "tray" ? result.value.powerState : "unknown";
    },
  };
}
