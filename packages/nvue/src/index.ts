export { asTree, type NvueClient, openClient, refusal, type Tree } from "./client.ts";
export { type Certificate, type Connector, createConnector, type Host } from "./connection.ts";
export { type FaultReason, SwitchFault } from "./fault.ts";
