export { RACK_FACTS, SWITCH_FACTS, toRackFacts, toSwitchFacts } from "./attention-facts.ts";
export {
  anyOf,
  changesFrom,
  fromNow,
  insertRows,
  later,
  NOW_MICROS,
  nowMicros,
  updateRows,
  upsertRows,
} from "./bulk.ts";
export { lockClaims, lockClaimsOf, readAllClaims, readClaims, readClaimsOf, saveClaims } from "./claims.ts";
export { commitAtRevision, type LoadedRow, type LockedRows } from "./commit-at-revision.ts";
export {
  type Database,
  type DatabaseOptions,
  inTransaction,
  isRowError,
  openDatabase,
  type Queryable,
} from "./database.ts";
export { type EndpointRecord, findEndpoints } from "./endpoints.ts";
export {
  deleteExpectedRacks,
  deleteExpectedSwitches,
  type ExpectedCriteria,
  type ExpectedRackRecord,
  type ExpectedSwitchRecord,
  type ExpectedSwitchView,
  findExpectedRacks,
  findExpectedSwitches,
  lockInventory,
  macOwners,
  putExpectedRacks,
  putExpectedSwitches,
  referencedLoginPaths,
  restoreRacks,
} from "./expected.ts";
export { type ExplorationRecord, findExplorations, requestExplorations, SUPPRESSION_REASON } from "./explorations.ts";
export {
  appendHistory,
  appendRackHistory,
  type HistoryRecord,
  type RackHistoryRecord,
  readHistories,
  readRackHistories,
} from "./history.ts";
export { deleteInterfacesOf, findInterfaces } from "./interfaces.ts";
export { findLeases, type Lease, recordLeases } from "./leases.ts";
export { readManifest, storeManifest } from "./manifests.ts";
export { ensureMigrated, migrate, newestSchema, schemaOf } from "./migrate.ts";
export {
  abandonOperations,
  advanceDirectOperations,
  advanceOperations,
  type DirectProgress,
  deleteOperations,
  findOperations,
  latestOperations,
  type NewDirectOperation,
  type NewOperation,
  type OperationProgress,
  type OperationQuery,
  type OperationRecord,
  openDirectOperations,
  openOperations,
  operationTimers,
} from "./operations.ts";
export {
  enqueue,
  type Outbox,
  type OutboxMessage,
  outboxBacklog,
  outboxName,
  rackEvent,
  switchEvent,
  wakeUp,
} from "./outbox.ts";
export { type OutboxRow, type OutboxSession, openOutboxSession } from "./outbox-session.ts";
export { setPasswordOwed } from "./password-owed.ts";
export { beginProbes, endProbes, forgetLapsedProbes, isLeftAlone, type Probe } from "./probes.ts";
export { writeRackEffects } from "./rack-effects.ts";
export {
  type CycleOperation,
  findRackIds,
  latestUpdateCycles,
  type RackCriteria,
  type RackView,
  readRacks,
  tallyRacks,
} from "./rack-queries.ts";
export { loadRackSnapshots, type RackSnapshot } from "./rack-snapshots.ts";
export { deleteUnneededRackTokens, lockRackTokens } from "./rack-tokens.ts";
export {
  type CycleRequest,
  editRacks,
  lockCycleMembers,
  lockRacks,
  readRackPauses,
  removeRacks,
  requestCycles,
  wakeRacks,
} from "./racks.ts";
export { refillStream } from "./refill.ts";
export {
  findOwners,
  findResources,
  matchOwnerNames,
  type OwnerCriteria,
  type ResourceCriteria,
  type ResourceOwner,
  type ResourceView,
} from "./resource-queries.ts";
export {
  createResources,
  type DeclaredResource,
  deleteResources,
  editResources,
  lockDeclarations,
  type ResourceEdit,
  wakeResourcesOf,
} from "./resources.ts";
export { type HeldWork, markRestored } from "./restored.ts";
export { pruneBatch, type RecordKind } from "./retention.ts";
export {
  cancelRollout,
  findRolloutRacks,
  findRollouts,
  lockRollout,
  openRollout,
  type RolloutRack,
  type RolloutRecord,
  type RolloutTally,
  saveRollout,
  saveRolloutRacks,
  skipWaitingRacks,
  tallyRollouts,
} from "./rollouts.ts";
export { operations, siteOutbox } from "./schema/site.ts";
export {
  acknowledgeRefusals,
  acknowledgeUnprobed,
  confirmLoaded,
  deleteSuppressionsOf,
  dhcpSuppressionsDigest,
  findSuppressions,
  liftSuppressions,
  liveFollowers,
  readDhcpSuppressions,
  readSuppressionFacts,
  renewFollower,
  SUPPRESSIONS_SUBJECT,
  SUPPRESSIONS_WAKE_ID,
  type Suppression,
  type SuppressionFacts,
  type SuppressionView,
  suppress,
  type WantedSuppression,
} from "./suppressions.ts";
export {
  findSwitches,
  findSwitchIds,
  type InterfaceRecord,
  type LabelTerm,
  matchSwitchNames,
  type SiteTotals,
  type SwitchCriteria,
  type SwitchView,
  siteTotals,
  tallySwitches,
} from "./switch-queries.ts";
export { lockSwitches, lockSwitchesAt, readSwitches, readSwitchesAt, toSwitchRecord } from "./switch-rows.ts";
export {
  changeRacks,
  createSwitches,
  editSwitches,
  publishConditions,
  removeSwitches,
  type SwitchEdit,
} from "./switches.ts";
export { type ClaimRequest, takeClaims } from "./take-claims.ts";
export { type Timers, timersOf } from "./timers.ts";
export { requestTraceparents } from "./traces.ts";
