export type { EventTopic, NextAction, ProblemCode } from "@signalbox/model";
export { type Client, type ConnectOptions, connect, type TlsOptions } from "./connect.ts";
export { isPassingOutage, type RpcFailure, rpcFailure } from "./failure.ts";
export {
  listAuditEntries,
  listCertificates,
  listDeclarations,
  listDriftRepairs,
  listExpectedSwitches,
  listHolds,
  listLeases,
  listOperations,
  listPasswords,
  listRackHealth,
  listRacks,
  listResources,
  listRollouts,
  listSuppressions,
  listSwitches,
  listSwitchHealth,
  listVaultAccesses,
  listVersions,
  watchRacks,
  watchSwitches,
} from "./lists.ts";
export { isSettled, type WaitOptions, waitForOperations } from "./operations.ts";
export { type RolloutWaitOptions, waitForRollout } from "./rollouts.ts";
export { type EventsLogin, NoSiteError, readSite, type Site } from "./site.ts";
export { subscribe } from "./subscribe.ts";
export {
  type LifecycleMessage,
  type SiteMessage,
  type SubscribeOptions,
  type Subscription,
  TooManySubscribersError,
  type TopicOptions,
} from "./subscription.ts";
