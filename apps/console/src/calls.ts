// The page calls the API through here, as the person who is logged in. The API decides what their role allows.
import type { Client } from "@signalbox/client";
import * as api from "@signalbox/proto/api";
import type { FastifyInstance } from "fastify";
import { limitBodies } from "./bodies.ts";
import type { Person } from "./contract.ts";
import { Refusal, refuseAsApi } from "./refusal.ts";
import type { Sessions } from "./sessions/sessions.ts";

/** Fields that are left out take their defaults. */
type Given<Request> = { [Key in keyof Request]?: Partial<Request[Key]> };

interface Message<Request> {
  fromPartial(given: never): Request;
  encode(request: Request): unknown;
}

function offer<Request, Response>(
  message: Message<Request>,
  method: (client: Client) => (request: Request) => Promise<Response>,
): (client: Client, given: Given<Request>) => Promise<Response> {
  return (client, given) => {
    let request: Request;
    try {
      request = message.fromPartial(given as never);
      message.encode(request);
    } catch {
      throw new Refusal(400, "The request has a field of the wrong type.");
    }
    return method(client)(request);
  };
}

/** All that a browser can reach. Nothing here returns a secret. */
const CALLS = {
  explainSwitch: offer(api.ExplainSwitchRequest, ({ switches }) => switches.explainSwitch),
  getSwitchHistory: offer(api.GetSwitchHistoryRequest, ({ switches }) => switches.getSwitchHistory),
  resumeSwitches: offer(api.ResumeSwitchesRequest, ({ switches }) => switches.resumeSwitches),
  requestMaintenance: offer(api.RequestMaintenanceRequest, ({ switches }) => switches.requestMaintenance),
  pauseSwitch: offer(api.PauseSwitchRequest, ({ switches }) => switches.pauseSwitch),
  unpauseSwitch: offer(api.UnpauseSwitchRequest, ({ switches }) => switches.unpauseSwitch),
  decommissionSwitches: offer(api.DecommissionSwitchesRequest, ({ switches }) => switches.decommissionSwitches),
  listResources: offer(api.ListResourcesRequest, ({ config }) => config.listResources),
  explainRack: offer(api.ExplainRackRequest, ({ racks }) => racks.explainRack),
  getRackHistory: offer(api.GetRackHistoryRequest, ({ racks }) => racks.getRackHistory),
  requestRackMaintenance: offer(api.RequestRackMaintenanceRequest, ({ racks }) => racks.requestRackMaintenance),
  terminateRack: offer(api.TerminateRackRequest, ({ racks }) => racks.terminateRack),
  pauseRack: offer(api.PauseRackRequest, ({ racks }) => racks.pauseRack),
  unpauseRack: offer(api.UnpauseRackRequest, ({ racks }) => racks.unpauseRack),
  listRollouts: offer(api.ListRolloutsRequest, ({ rollouts }) => rollouts.listRollouts),
  getRollout: offer(api.GetRolloutRequest, ({ rollouts }) => rollouts.getRollout),
  startRollout: offer(api.StartRolloutRequest, ({ rollouts }) => rollouts.startRollout),
  cancelRollout: offer(api.CancelRolloutRequest, ({ rollouts }) => rollouts.cancelRollout),
  listOperations: offer(api.ListOperationsRequest, ({ operations }) => operations.listOperations),
  cancelOperation: offer(api.CancelOperationRequest, ({ operations }) => operations.cancelOperation),
  abandonOperation: offer(api.AbandonOperationRequest, ({ operations }) => operations.abandonOperation),
};

export type Calls = typeof CALLS;

const TAKE_MANIFESTS: readonly string[] = ["requestRackMaintenance", "startRollout"] satisfies (keyof Calls)[];

export function addCalls(server: FastifyInstance, sessions: Sessions, apiAs: (person: Person) => Client): void {
  const limited = limitBodies(server, sessions);
  for (const [name, call] of Object.entries(CALLS)) {
    const route = limited(TAKE_MANIFESTS.includes(name), async (request, reply) =>
      call(apiAs(await sessions.confirm(reply)), request.body as never).catch(refuseAsApi),
    );
    server.post(`/api/call/${name}`, route);
  }
}
