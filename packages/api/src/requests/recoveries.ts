// The answer to a request whose first call died after it had committed work. It is made from that work, and starts nothing.

import type { Refusal } from "@signalbox/model";
import {
  ConfigServiceService,
  type Operation,
  PolicyServiceService,
  RackServiceService,
  type RequestResult,
  RetirementServiceService,
  type Rollout,
  RolloutServiceService,
  RotationServiceService,
  SwitchServiceService,
} from "@signalbox/proto/api";
import { ComponentManagerStatusCode as Code, type ComponentResult, ForgeService } from "@signalbox/proto/forge";
import type { RequestOf, ResponseOf, RpcCall, Service } from "@signalbox/proto/grpc";
import { findEndpoints, findOperations } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { policyHandlers } from "../policies/service.ts";
import { rolloutHandlers } from "../racks/rollouts.ts";
import { retirementRecoveries } from "../retirement/recoveries.ts";
import { resultsOf } from "../switches/actions.ts";
import { operationMessages } from "../switches/messages.ts";

/** By target, the id of what was started for it. */
type Started = ReadonlyMap<string, string | null>;

type Recovery<Request, Response> = (
  context: ApiContext,
  started: Started,
  request: Request,
  call: RpcCall,
) => Response | Promise<Response>;

const INTERRUPTED: Refusal = {
  code: "interrupted",
  message: "the request was interrupted, and started nothing for this one; ask for it again with a new request id",
};

const idsOf = (started: Started): string[] => [...new Set(started.values())].filter((id) => id !== null);

async function switchResults({ db }: ApiContext, started: Started): Promise<{ results: RequestResult[] }> {
  const endpoints = await findEndpoints(db, [...started.keys()]);
  const outcomes = [...started].map(([id, operationId]) => ({
    record: { id, name: endpoints.get(id)?.record?.name ?? "" },
    plan: "",
    joined: false,
    ...(operationId ? { operationId } : { refusal: INTERRUPTED }),
  }));
  return resultsOf(db, outcomes);
}

/** `isByMac` when the request named its switches by their MACs, as its results then do. */
async function componentResults(
  { db }: ApiContext,
  started: Started,
  isByMac: boolean,
): Promise<{ results: ComponentResult[] }> {
  const endpoints = await findEndpoints(db, [...started.keys()]);
  const results = [...started].map(([target, operationId]) => {
    const endpoint = endpoints.get(target);
    return {
      componentId: endpoint ? endpoint.record?.id : target,
      macAddress: isByMac ? endpoint?.expected.bmcMac : undefined,
      status: operationId ? Code.SUCCESS : Code.UNAVAILABLE,
      error: operationId ? "" : INTERRUPTED.message,
    };
  });
  return { results };
}

async function oneOperation({ db }: ApiContext, started: Started): Promise<{ operation?: Operation }> {
  const [operation] = await operationMessages(db, await findOperations(db, { ids: idsOf(started) }));
  return { operation };
}

const oneRollout: Recovery<unknown, { rollout?: Rollout }> = (context, started, _request, call) =>
  rolloutHandlers(context).getRollout({ id: idsOf(started)[0] as string, withUpdate: true }, call);

/** For a handler that calls `recordAnswer`, so that there is never work without an answer. */
function answeredWithWork(): never {
  throw new Error("the request has work and no answer, though both are committed together");
}

function recoveriesOf<S extends Service>(
  service: S,
  recoveries: { [Name in keyof S]?: Recovery<RequestOf<S[Name]>, ResponseOf<S[Name]>> },
): [string, Recovery<object, unknown>][] {
  return Object.entries(recoveries).map(([name, recovery]) => [service[name]?.path as string, recovery]);
}

const RECOVERIES = new Map([
  ...recoveriesOf(ForgeService, {
    componentPowerControl: (context, started, { target }) =>
      componentResults(context, started, target?.$case === "switchBmcMacs"),
    componentConfigureSwitchCertificate: (context, started) => componentResults(context, started, false),
    updateComponentFirmware: (context, started, { target }) =>
      componentResults(context, started, target?.$case === "switches" && target.value.bmcMacs !== undefined),
    onDemandRackMaintenance: () => ({}),
    decommissionSwitch: () => ({}),
    rotateCredential: answeredWithWork,
  }),
  ...recoveriesOf(SwitchServiceService, {
    resumeSwitches: switchResults,
    requestMaintenance: switchResults,
    updateFirmware: switchResults,
    decommissionSwitches: switchResults,
    resolveSwitch: oneOperation,
  }),
  ...recoveriesOf(RackServiceService, {
    requestRackMaintenance: async (context, started) => ({
      ...(await oneOperation(context, started)),
      joined: false,
      plan: "",
    }),
  }),
  ...recoveriesOf(RetirementServiceService, retirementRecoveries),
  ...recoveriesOf(ConfigServiceService, { applyResources: answeredWithWork, deleteResources: answeredWithWork }),
  ...recoveriesOf(RolloutServiceService, {
    startRollout: oneRollout,
    resumeRollout: oneRollout,
    rollBackRollout: oneRollout,
  }),
  ...recoveriesOf(RotationServiceService, { rotatePassword: answeredWithWork }),
  ...recoveriesOf(PolicyServiceService, {
    resumePolicy: (context, _started, { name }, call) => policyHandlers(context).getPolicy({ name }, call),
  }),
]);

export function recoveryFor(methodPath: string): Recovery<object, unknown> {
  const recovery = RECOVERIES.get(methodPath);
  if (!recovery) throw new Error(`${methodPath} takes a request id, and needs a line in requests/recoveries.ts`);
  return recovery;
}
