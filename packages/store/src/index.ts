export { addressesChanged, findPorts, judgeSharing, lockAddresses, type PortAddress } from "./addresses.ts";
export { endAdoptions, findToBeAdopted, requestAdoptionReadings } from "./adoptions.ts";
export {
  ATTENTION_TURN,
  findAwaited,
  forgetSiteAttention,
  publishAttention,
  publishSiteAttention,
} from "./attention/published.ts";
export { readExpectedRackFacts, readRackFacts } from "./attention/rack-facts.ts";
export {
  findSuspects,
  joinSwitchFacts,
  readExpectedSwitchFacts,
  readSwitchFacts,
  SWITCH_FACTS,
  toSwitchFacts,
} from "./attention/switch-facts.ts";
export { findTroubled, findTroubledRacks, findTroubledSwitches, judgeSuspects } from "./attention/troubled.ts";
export {
  anyOf,
  changesFrom,
  EDITED,
  fromNow,
  insertRows,
  later,
  NOW_MICROS,
  nowMicros,
  updateRows,
  upsertRows,
} from "./bulk.ts";
export {
  type ProcessCertificates,
  readLoadedCertificates,
  rereadCertificates,
  saveLoadedCertificates,
  saveServedCertificates,
} from "./certificates.ts";
export {
  endRotationClaims,
  keepRacksOfCalls,
  lockClaims,
  lockClaimsOf,
  readAllClaims,
  readClaims,
  readClaimsOf,
  saveClaims,
} from "./claims.ts";
export { type Cohort, countRacks, countSwitches } from "./cohorts.ts";
export { commitAtRevision, type LoadedRow } from "./commit-at-revision.ts";
export { republishTopics } from "./current-events.ts";
export { type Database, inTransaction, openDatabase, openReserve, type Queryable } from "./database.ts";
export { cannotConnect, checkAnswers, checkRoutes, checkWrites } from "./database-checks.ts";
export { databaseOutage, isRowError, sqlState } from "./database-errors.ts";
export { createResources, editResources, lockDeclarations, readResourceOwners } from "./declarations.ts";
export { requestDrain } from "./drain-requests.ts";
export { ADDRESSES, type EndpointRecord, type ExpectedSwitchRecord, findEndpoints } from "./endpoints.ts";
export { type ExplorationRecord, requestExplorations } from "./explorations.ts";
export { findOpenIn, lockOpenOperation, saveFollowed } from "./followed-operations.ts";
export { confirmProbes, editHealth, type HealthChange, healthEvents, recordProbes } from "./health.ts";
export { type HealthHistoryEntry, measureHealthHistories, readHealthHistories } from "./health-history.ts";
export { alertingIn, HEALTH_TABLES, readHealth, readHealthFacts, toHealthReports } from "./health-reads.ts";
export { type HealthTally, tallyHealth } from "./health-tally.ts";
export { beat, readHeartbeats } from "./heartbeats.ts";
export { appendHistory, appendRackHistory, closeHistories, HISTORY_LIMIT } from "./history.ts";
export { changeHolds, findAwaitingIngestion, republishHolds } from "./hold-changes.ts";
export { DRAIN_IN_FORCE, readHolds, readRackHolds } from "./holds.ts";
export {
  findSerialOwner,
  IDENTITY,
  type IdentityRecord,
  IS_IN_DOUBT,
  isNews,
  lockObstacles,
  readIdentities,
  readObstacles,
  recordSightings,
  requestEnrolment,
  requestNvosReadings,
  type Sighting,
  toIdentity,
} from "./identities.ts";
export { findManifestDigests, readManifest, storeManifest } from "./manifests.ts";
export { ensureMigrated, migrate, newestSchema, schemaOf } from "./migrate.ts";
export {
  abandonOperations,
  addNotes,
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
  objectEvent,
  outboxBacklog,
  outboxName,
  rackEvent,
  switchEvent,
  wakeUp,
} from "./outbox.ts";
export { type OutboxRow, type OutboxSession, openOutboxSession } from "./outbox-session.ts";
export { setPasswordOwed } from "./password-owed.ts";
export { findPasswordSetters } from "./password-setters.ts";
export { PLACEMENT_INTERVAL_MS, requestPlacements } from "./placements.ts";
export type { DatabaseLogins } from "./pool.ts";
export { noteDepartures } from "./rack-departures.ts";
export { lockRackDetails, publishRackDetails, setRackMetadata } from "./rack-details.ts";
export { writeRackEffects } from "./rack-effects.ts";
export { RACK_LABELS } from "./rack-labels.ts";
export { findNamedToken, readAppliedManifests, recordAppliedManifests } from "./rack-manifests.ts";
export { IS_DECOMMISSIONED, IS_MEMBER, IS_RETIRED } from "./rack-membership.ts";
export { loadRackSnapshots, type RackSnapshot, type RackView, readRacks, withLaterResults } from "./rack-snapshots.ts";
export { deleteUnneededRackTokens, lockRackTokens } from "./rack-tokens.ts";
export {
  type CycleRequest,
  editRacks,
  ensureRacks,
  lockCycleMembers,
  lockRacks,
  readRackPauses,
  removeRacks,
  requestCycles,
  wakeRacks,
} from "./racks.ts";
export { notePowerReadings, noteRefusals, noteResults } from "./recent-calls.ts";
export { findRemovedSwitches } from "./removed-switches.ts";
export { readReplacementFacts, readRetiringSwitches } from "./replacements.ts";
export {
  answerRequest,
  findRequest,
  freeRequest,
  hasStartedWork,
  type KeptAnswer,
  type KeptRequest,
  leaseRequest,
  lockRequest,
  type RequestAttempt,
  type RequestWork,
  readRequestWork,
  saveRequestWork,
  takeRequest,
} from "./request-ids.ts";
export {
  RESOURCE_OWNER,
  type ResourceOwner,
  type ResourceSwitch,
  type ResourceView,
  readResourceSwitch,
  readResourceViews,
} from "./resource-views.ts";
export { deleteResources, requestMatching, wakeResourcesOf } from "./resources.ts";
export { pruneBatch, type RecordKind } from "./retention.ts";
export {
  cancelRollout,
  countRolloutRacks,
  editRollout,
  findRolloutRacks,
  findRollouts,
  findStoppedRollouts,
  IS_STOPPED,
  lockRollout,
  type RackCount,
  type RolloutRack,
  type RolloutRecord,
  type RolloutTally,
  saveRolloutRacks,
} from "./rollouts.ts";
export {
  bothRotations,
  deleteRotations,
  ROTATION_TARGETS,
  readRotations,
  readRotationTargets,
  readTargetVersion,
  recordFirstPasswords,
  rotationsOf,
  type SwitchRotations,
  saveRotations,
} from "./rotation.ts";
export { editRotations } from "./rotation-edits.ts";
export {
  endTurns,
  grantTurns,
  IS_ROTATING,
  queueForTurns,
  queueLagging,
  type Turn,
  type TurnLimits,
  turnOf,
} from "./rotation-turns.ts";
export { siteOutbox } from "./schema/site.ts";
export { selectByKeys } from "./select-by-keys.ts";
export { siteTotals } from "./site-totals.ts";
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
  type SuppressionFacts,
  suppress,
  type WantedSuppression,
} from "./suppressions.ts";
export { publishSwitchDetails } from "./switch-details.ts";
export { lockSwitches, lockSwitchesAt, readSwitches, readSwitchesAt, toSwitchRecord } from "./switch-rows.ts";
export {
  conditionsEvents,
  createSwitches,
  editSwitches,
  publishConditions,
  removeSwitches,
  type SwitchEdit,
} from "./switches.ts";
export { type ClaimRequest, takeClaims } from "./take-claims.ts";
export {
  AWAITING_HOLD,
  AWAITS_HOLD,
  acceptTimeline,
  awaitsHold,
  type TimelineChange,
  watchTimeline,
} from "./timeline.ts";
export { type Timers, timersOf } from "./timers.ts";
export { requestTraceparents } from "./traces.ts";
export {
  lockVersions,
  nextVersionsEvent,
  outdateVersions,
  readCurrentVersions,
  readVersions,
  requestVersions,
  type VersionsRecord,
  versionsEvents,
} from "./versions.ts";
