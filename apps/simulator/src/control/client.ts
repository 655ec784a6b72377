import { Client, credentials } from "@grpc/grpc-js";
import { rpcClient } from "@signalbox/proto/grpc";
import {
  AddSwitchesRequest,
  ChangeHealthRequest,
  ChangeSwitchRequest,
  ClearFaultsRequest,
  ConfigureRequest,
  type FaultStatus,
  type GetStatsResponse,
  InjectFaultRequest,
  SimulatorServiceService,
  type SwitchSpec,
  SwitchState,
} from "@signalbox/proto/simulator";

/** A message with any of its fields left out. */
type Init<Message extends { fromPartial(object: never): unknown }> = Parameters<Message["fromPartial"]>[0];

export interface SimulatorClient {
  /** Returns how many were new. */
  addSwitches(switches: Partial<SwitchSpec>[]): Promise<number>;
  changeSwitch(change: Init<typeof ChangeSwitchRequest>): Promise<void>;
  changeHealth(change: Init<typeof ChangeHealthRequest>): Promise<void>;
  getSwitch(bmcMac: string): Promise<SwitchState>;
  listSwitches(): Promise<SwitchState[]>;
  configure(settings: Init<typeof ConfigureRequest>): Promise<void>;
  advanceClock(milliseconds: number): Promise<void>;
  injectFault(fault: Init<typeof InjectFaultRequest>): Promise<void>;
  /** Clears every fault unless told which. Returns how many. */
  clearFaults(which?: Init<typeof ClearFaultsRequest>): Promise<number>;
  listFaults(): Promise<FaultStatus[]>;
  getStats(): Promise<GetStatsResponse>;
  close(): void;
}

/** The limit is high because a whole site travels in one message. */
export const CONTROL_CHANNEL = { "grpc.max_receive_message_length": 64 * 2 ** 20 };

const DEADLINE_MS = 60_000;

export function connectSimulator(address: string): SimulatorClient {
  const connection = new Client(address, credentials.createInsecure(), {
    ...CONTROL_CHANNEL,
    "grpc.enable_http_proxy": 0,
  });
  const rpc = rpcClient(SimulatorServiceService, connection, () => ({ deadline: Date.now() + DEADLINE_MS }));
  return {
    addSwitches: async (switches) => (await rpc.addSwitches(AddSwitchesRequest.create({ switches }))).added,
    changeSwitch: async (change) => void (await rpc.changeSwitch(ChangeSwitchRequest.create(change))),
    changeHealth: async (change) => void (await rpc.changeHealth(ChangeHealthRequest.create(change))),
    getSwitch: async (bmcMac) => SwitchState.create((await rpc.getSwitch({ bmcMac })).switch),
    listSwitches: async () => (await rpc.listSwitches({})).switches,
    configure: async (settings) => void (await rpc.configure(ConfigureRequest.create(settings))),
    advanceClock: async (milliseconds) => void (await rpc.advanceClock({ milliseconds })),
    injectFault: async (fault) => void (await rpc.injectFault(InjectFaultRequest.create(fault))),
    clearFaults: async (which) => (await rpc.clearFaults(ClearFaultsRequest.create(which))).cleared,
    listFaults: async () => (await rpc.listFaults({})).faults,
    getStats: () => rpc.getStats({}),
    close: () => connection.close(),
  };
}
