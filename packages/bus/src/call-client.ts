import type { Action, CallResult } from "@signalbox/model";
import { ComponentServiceService, type SubmitRequest } from "@signalbox/proto/internal";
import type { Bus } from "./bus.ts";
import { busClient } from "./requests.ts";

/** Longer than the component manager takes to say that a call is still in flight. */
const TIMEOUT_MS = 5_000;

export type CallRequest = Omit<SubmitRequest, "action"> & { action: Action };

/** The result for each switch, by its id. */
export type CallResults = Record<string, CallResult>;

/** The calls that change switches, for the controllers. Both give a result for each switch that is named. */
export interface CallClient {
  submit(request: CallRequest): Promise<CallResults>;
  getCall(request: Pick<CallRequest, "key" | "switchIds">): Promise<CallResults>;
}

const NOT_ON_RECORD: CallResult = { outcome: "unknown", message: "the ledger has no record of it" };

export function callClient(bus: Bus): CallClient {
  const components = busClient(bus, ComponentServiceService, { name: "component-manager", timeoutMs: TIMEOUT_MS });
  const forEach = (switchIds: string[], results: object): CallResults =>
    Object.fromEntries(switchIds.map((id) => [id, (results as CallResults)[id] ?? NOT_ON_RECORD]));
  return {
    async submit(request) {
      const { results } = await components.submit({ ...request, action: JSON.stringify(request.action) });
      return forEach(request.switchIds, results);
    },
    getCall: async ({ key, switchIds }) => forEach(switchIds, (await components.getCall({ key })).results),
  };
}
