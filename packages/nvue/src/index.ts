export { asTree, isTree, type NvueClient, openClient, refusal, type Tree } from "./client.ts";
export { type Certificate, type Connector, createConnector, type Host, nvuePort } from "./connection.ts";
export { asFault, type FaultReason, NoConnection, SwitchFault } from "./fault.ts";
export {
  describeSigns,
  type Evidence,
  type Greeting,
  greet,
  readService,
  type SignOfService,
  signsOfService,
} from "./in-service.ts";
export { readLeakage, unreadableLeakage } from "./leakage.ts";
export { type PortState, probePort } from "./port.ts";
export { createRefusals } from "./refusals.ts";
export { readStatus } from "./status.ts";
