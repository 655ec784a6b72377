export { ACTIONS, ALL_NEEDS, isFlash, type Need, needsOf } from "./actions.ts";
export {
  ADOPTION_RECHECK_MS,
  ADOPTION_RETRY,
  type AdoptedRack,
  type AdoptedSwitch,
  type Adoption,
  type Binding,
  type HistoryNote,
  isNewsToRack,
  resumedStep,
  type ServiceAnswer,
  type ServiceReading,
  UNREAD_SWITCH,
} from "./adoption.ts";
export { describeAlike, describeEach, switchNames } from "./alike.ts";
export {
  type Attention,
  attentionOf,
  CONTROLLERS,
  EXCUSED_FROM_SLA,
  HEARTBEAT_MS,
  isExcused,
  isHeldToSla,
  lostSwitches,
  RACK_ATTENTION,
  type RackCause,
  REFUSAL_LASTS_MS,
  SITE_ATTENTION,
  type SiteAttention,
  STOPPED_AFTER_MS,
  SWITCH_ATTENTION,
  type SwitchCause,
  siteAttention,
  switchAbsence,
} from "./attention.ts";
export { type AttentionAnswer, type AttentionEvent, attentionAnswer } from "./attention-events.ts";
export type {
  AttentionFacts,
  ExpectedRackAttentionFacts,
  ExpectedSwitchAttentionFacts,
  RackAttentionFacts,
  SourceAlert,
  SwitchAttentionFacts,
} from "./attention-facts.ts";
export {
  describeAttention,
  describeSiteAttention,
  groupByCause,
  mostUrgentFirst,
  type Troubled,
} from "./attention-groups.ts";
export { BACKEND_NAMES, type BackendName, cannot, inability, whyNoRackWork } from "./backends.ts";
export { type BackoffLimits, backoffMs } from "./backoff.ts";
export {
  BRING_UP,
  type BringUpStep,
  configureCertificateState,
  disableMtlsState,
} from "./bring-up.ts";
export {
  type Action,
  type ActionKind,
  actionName,
  type CallResult,
  type FirmwareComponent,
  isUnderWay,
  isUnsent,
  type Outcome,
  outcomeProblem,
} from "./call.ts";
export {
  CERTIFICATE_KINDS,
  type CertificateFacts,
  type CertificateKind,
  LOADED_KINDS,
  type LoadedCertificate,
  MAX_LOADED_CERTIFICATES,
  REPORT_CERTIFICATES_MS,
} from "./certificate.ts";
export {
  CHECK_SEVERITIES,
  CHECKS,
  type CheckCode,
  type Checked,
  type CheckFinding,
  type CheckSeverity,
} from "./check.ts";
export {
  type Claim,
  type ClaimedCall,
  type Claims,
  claimAfter,
  claimInForce,
  claimOn,
  cycleWillSetPassword,
  delaysVersions,
  describeCall,
  describeClaim,
  type Holder,
  isCallOverdue,
  openClaims,
  unsettledCall,
} from "./claim.ts";
export { type Condition, describePause, switchConditions, unreachability } from "./conditions.ts";
export {
  activitiesOf,
  type Cycle,
  type CyclePlan,
  cycleCallKey,
  cycleMembers,
  describePlan,
  isPasswordDue,
  type ManifestRef,
  NO_FIRMWARE_OBJECT,
  newCycle,
  nvosJobOf,
  planCycle,
  runningActivities,
  type SwitchJob,
  switchJobOf,
  wantedBy,
} from "./cycle.ts";
export { type CycleRefusal, joiningUnlevel, whyNoCycle, whyNoMember } from "./cycle-request.ts";
export {
  type Declaration,
  describeSelector,
  GAP_FAULTS,
  GAP_REASONS,
  type LabelTerm,
  type Selector,
  type SelectorGap,
  selectorFields,
  selects,
  termTexts,
} from "./declaration.ts";
export { type DecommissioningStep, resolutionChoices } from "./decommissioning.ts";
export { DEPENDENCIES, type Dependency, describeOutage, OUTAGES, Outage, type OutageCode } from "./dependencies.ts";
export type { RackDetails, RackDetailsEvent, SwitchDetails, SwitchDetailsEvent } from "./details-events.ts";
export { needsDhcpAcknowledgement } from "./dhcp.ts";
export type { DirectUpdate, Successor } from "./direct-plan.ts";
export {
  currentStep,
  type DirectPlan,
  inheritedKey,
  leavesPasswordUnsent,
  newPlan,
  type PlanSecret,
  passwordPlan,
  remainingPlan,
  stepKey,
  withSuccessors,
} from "./direct-plan.ts";
export { type Edge, edges, stateDiagram } from "./edges.ts";
export {
  type SwitchConditionsEvent,
  type SwitchStateEvent,
  switchConditionsEvent,
  switchRemovedEvent,
  switchStateEvent,
} from "./events.ts";
export { isFiller, isFillerMac, isPlaceholder } from "./filler.ts";
export {
  EMERGENCY_WAIT_MS,
  type GateFacts,
  type GateRequest,
  gate,
  isEmergency,
  noObstacles,
  type Obstacles,
  obstaclesOn,
  UNDOUBTED,
  whyUnrecognized,
} from "./gate.ts";
export {
  aggregateHealth,
  type HealthAlert,
  type HealthKind,
  type HealthReport,
  type HealthReports,
  hasSameAlerts,
  healthSignature,
  listReports,
  mergeOf,
  type NewReport,
  NO_REPORTS,
  type Probe,
  probeKey,
  type ReportMode,
  reportOf,
  saySame,
  withoutSource,
  withReport,
} from "./health.ts";
export { type EventHeader, eventAlerts, type HealthEvent } from "./health-events.ts";
export { BMC_CONTACT, isOfBmcContact, isOwnSource, OWN_SOURCES, sourcesMatching } from "./health-sources.ts";
export {
  HEALTH_STATUSES,
  type HealthFacts,
  type HealthStatus,
  type HealthSummary,
  hasClassification,
  healthStatus,
  isStale,
  MAX_PROBE_INTERVAL_MS,
  MAX_SENSORS_INTERVAL_MS,
  NO_HEALTH,
  NO_SUMMARY,
  SLOW_SOURCES,
  STALE_AFTER_MS,
  staleSources,
  statusOf,
  summariseHealth,
} from "./health-summary.ts";
export { type RackHoldsEvent, rackConditions, rackHoldsFields } from "./hold-events.ts";
export { type HoldFacts, whyNoHold } from "./hold-request.ts";
export {
  DRAIN_LEASE_MS,
  type DrainRequest,
  describeHolds,
  describeWaiters,
  type Hold,
  type RackHolds,
  UNHELD,
  type Waiter,
  whyHeld,
} from "./holds.ts";
export { fillHostName, isHostName } from "./host-name.ts";
export {
  type Addresses,
  cureFor,
  DOUBT_CODES,
  type Doubt,
  describeOverride,
  type Identity,
  type IdentityOverride,
  isShared,
  openDoubt,
  type PortKind,
  unmapped,
  whyHeldBack,
} from "./identity.ts";
export { type JsonLimits, pastJsonLimit, whyJsonTooLarge } from "./json-size.ts";
export {
  afterRemoval,
  DETECTOR_SOURCES,
  isLeakAlert,
  keepingLeaks,
  LEAK_VERDICT,
  leakAlerts,
  standbySource,
  trayLeakVerdict,
  withOwnReport,
} from "./leaks.ts";
export {
  describeRackVersions,
  describeUnlevel,
  levelCommand,
  newcomersOf,
  rackVersions,
  type Unlevel,
  unlevelTrays,
  unlevelWarning,
  whyDisagrees,
} from "./level.ts";
export {
  CONSUMERS_PER_SUBSCRIBER,
  loginOf,
  type NamedSubscriber,
  namedSubscriber,
  otherUser,
  SUBSCRIBER_NAME,
  subscriberLogin,
} from "./logins.ts";
export { parseMac } from "./mac.ts";
export { declaredMetadata, followInventory, type MetadataEdit, metadataOf, withMetadataEdit } from "./metadata.ts";
export { rackMetricLabels, type StateLabels, switchMetricLabels } from "./metric-labels.ts";
export { effectiveServices, MTLS_SERVICES, type MtlsService, rackServices, servicesForSwitch } from "./mtls.ts";
export {
  type NewSwitch,
  newRackRecord,
  newSwitchRecord,
  REDISCOVERY_MS,
  switchSlaEnd,
  withNicoRecord,
} from "./new-records.ts";
export { commandFor, type NextAction, rackArgument, resumingCommands } from "./next-action.ts";
export { MAX_NICO_STATE_BYTES, type NicoRackRecord, type NicoSwitchRecord } from "./nico.ts";
export { NVOS_PARTS, type NvosCounts, type NvosDetails, type NvosPart, type NvosStatus } from "./nvos-status.ts";
export {
  isRackSlot,
  MAINTENANCE_OPERATIONS,
  type MaintenanceKind,
  maintenanceKind,
  maintenanceRequest,
  type OperationKind,
  type OperationSlot,
  type OperationState,
  POWER_ACTIONS,
  type PowerAction,
  powerStateAfter,
  type RoutedKind,
} from "./operation.ts";
export { deadlineAfterPause, isManualWait, isOverdue, type PassErrorKind, type PassOutcome } from "./outcome.ts";
export { generatePassword, NVOS_FACTORY_LOGIN, whyWeak, whyWeakForNvos } from "./passwords.ts";
export { PHASES, type Phase, type PhaseFacts, phaseAfter, phaseOf } from "./phase.ts";
export {
  describePolicyProblem,
  describePolicyStop,
  POLICY_KIND,
  type PolicyProblem,
  type PolicyRack,
  type PolicyReadiness,
  type PolicyRollout,
  type PolicyStop,
  policyRequester,
  type RackStanding,
} from "./policy.ts";
export {
  ADMIN_CALLER,
  callsOf,
  databaseRole,
  PRIVILEGES,
  type Privileges,
  SCHEMAS,
  type VaultRights,
} from "./privileges.ts";
export { type Blocker, PROBLEM_CODES, type ProblemCode, type Refusal } from "./problem.ts";
export { isRackEdge, RACK_EDGES } from "./rack-edges.ts";
export { applyRackEffects, type RackColumns, type RackEffects } from "./rack-effects.ts";
export { type RackStateEvent, rackRemovedEvent, rackStateEvent } from "./rack-events.ts";
export {
  isFabricOutdated,
  isInCycle,
  isRackMember,
  isRetired,
  needsRackToken,
  type RackProgress,
  type RackRecord,
  switchTitle,
  whyUnavailable,
} from "./rack-record.ts";
export {
  type CertificateFailure,
  type FabricStep,
  fabricState,
  firmwareState,
  isFabricStep,
  maintenanceLabel,
  nvosState,
  parseRackState,
  RACK_STATE_TAGS,
  type RackMaintenanceState,
  type RackState,
  type RackStateOf,
  rackStateLabel,
  type UpdateStep,
} from "./rack-state.ts";
export { foreignText, IN_ADDRESSES, REDACTED } from "./redaction.ts";
export {
  continueReplacement,
  nextMove,
  type Replacement,
  type ReplacementFacts,
  type ReplacementMove,
  type ReplacementWait,
} from "./replacement.ts";
export {
  ACTIVITIES,
  type Activity,
  type FabricManagerStatus,
  failureCause,
  isFabricRunning,
  type RackWritten,
  type ReprovisionRequest,
  type UpdateStatus,
} from "./reprovisioning.ts";
export type { Resolution } from "./resolution.ts";
export {
  type DeclaredResource,
  type Difference,
  type Drift,
  findCondition,
  type Readiness,
  type ResourceConditions,
  type ResourceProgress,
  type ResourceRecord,
  type ResourceSpec,
  resourceConditions,
} from "./resource.ts";
export { DOCUMENT_LIMITS, DOCUMENT_TOO_LARGE } from "./resource-limits.ts";
export { type Retirement, type RetirementResult, type RetiringSwitch, retirementResult } from "./retirement.ts";
export { includesRole, PERSON_ROLES, type PersonRole, ROLES, type Role } from "./roles.ts";
export {
  type AppliedManifest,
  type RackBefore,
  type RackReason,
  type RolloutPause,
  type RolloutStop,
  type RolloutWait,
  UPDATE_PARTS,
  type UpdatePart,
} from "./rollout.ts";
export {
  dealWaves,
  describeWaves,
  type RolloutStrategy,
  type StrategyText,
  strategySchema,
} from "./rollout-strategy.ts";
export {
  blankRotation,
  confirmedOf,
  FAMILY_NAMES,
  FIRST_TARGETS,
  firstPasswordPaths,
  isPublished,
  isRotationDue,
  isVouchedFor,
  needsLoginSet,
  PASSWORD_FAMILIES,
  type PasswordFamily,
  type PasswordVersion,
  perSwitchPaths,
  type RotationFacts,
  type RotationRecord,
  type RotationTargets,
  type Standing,
  sitePasswordPath,
  stagedOf,
  standingOf,
  versionPath,
  vouchedFor,
  withConfirmed,
  withFailure,
  withLoginRefused,
  withoutFailure,
  withoutStaged,
  withoutStagedIfVouched,
  withStaged,
} from "./rotation.ts";
export { describeFailedRotation, describeLag, LAG_CAUSES, type LagCause, nextAttemptAt } from "./rotation-lag.ts";
export { isSecretOf, REQUEST_TOKENS, type SecretKind, secretAt } from "./secret-kinds.ts";
export type { EventTopic } from "./subjects.ts";
export {
  callSubject,
  EVENT_TOPICS,
  escapeToken,
  INBOX_PREFIX,
  inboxOf,
  JOBS_PREFIX,
  JOBS_STREAM,
  jobSubject,
  LIFECYCLE_PREFIX,
  LIFECYCLE_STREAM,
  lifecycleSubject,
  type ObjectKind,
  RPC_PREFIX,
  unescapeToken,
  WAKE_PREFIX,
  WAKE_STREAM,
  wakeSubject,
} from "./subjects.ts";
export { isSwitchEdge, SWITCH_EDGES } from "./switch-edges.ts";
export { deriveSwitchId, isSwitchId } from "./switch-id.ts";
export type { Finding, TrayIdentity } from "./switch-record.ts";
export {
  type Attempts,
  adoptionRefusal,
  type ConditionTimes,
  type Failure,
  type FirstLogin,
  hasDispatched,
  hasYetToDisableMtls,
  isBroughtUp,
  isLoginUnsettled,
  isReadyOrRotating,
  isRotating,
  isStuck,
  isUsable,
  LOGIN_UNSETTLED,
  type Metadata,
  NO_ATTEMPTS,
  PASSWORD_OWED,
  type Pause,
  REFUSED_AT_ADOPTION,
  type ResumeRequest,
  type SkippedStep,
  type SwitchProgress,
  type SwitchRecord,
  switchCallKey,
  whyUnusable,
} from "./switch-record.ts";
export {
  awaitedJobId,
  isDecommissioned,
  type JobStep,
  type MaintenanceOperation,
  type MaintenanceRequest,
  maintenanceStepName,
  parseSwitchState,
  type StateOf,
  SWITCH_STATE_TAGS,
  type SwitchState,
  type SwitchStateTag,
  switchSlaMs,
  switchStateLabel,
} from "./switch-state.ts";
export { type Share, Tally } from "./tally.ts";
export { errorMessage, shellWord } from "./text.ts";
export { printOf, recogniserOf, type TokenPrint } from "./token-print.ts";
export {
  isSameLabel,
  outdatesFindings,
  type TrayCondition,
  trayFaults,
  validatingFaults,
  whyUndeclared,
} from "./tray-checks.ts";
export { describeUnrecognized, UNRECOGNIZED_RECHECK_MS } from "./unrecognized.ts";
export { activityOrder, judgeStep, nvosSteps, type StepStatus, updateParts, updateSteps } from "./update.ts";
export {
  bmcLoginPath,
  EMPTY_FOLDER,
  EXPECTED_LOGIN_PREFIX,
  firmwareTokenPath,
  GATEWAY_KEY_PATH,
  generatedNvosPasswordPath,
  importedLoginPath,
  isNamedToken,
  nvosLoginPath,
  OWN_SITE_BMC_LOGIN_PATH,
  OWN_SITE_NVOS_LOGIN_PATH,
  operationSecretPath,
  pendingBmcLoginPath,
  perSwitchPasswordPath,
  rackTokenPath,
  replacementTokenPath,
  rolloutTokenPath,
  SITE_BMC_LOGIN_PATH,
  siteNvosPasswordPath,
} from "./vault-paths.ts";
export { formatMicros, formatVersion, isVersion, nextVersion, parseVersion, stamp, versionTime } from "./version.ts";
export {
  checkVersions,
  describeOpenCheck,
  describeUnverified,
  newSwitchUpdate,
  recheckVersionsInMs,
  type SwitchUpdate,
  type UpdateResult,
  updateResult,
  type VersionCheck,
  type VersionReading,
  whyCheckFails,
} from "./version-check.ts";
export {
  byComponent,
  type Comparison,
  type ComponentComparison,
  compareVersions,
  currentVersions,
  familyOf,
  foldVersions,
  type Match,
  NVOS,
  type ObservedVersion,
  type ObservedVersions,
  type VersionMap,
  type VersionSource,
  type VersionsEvent,
  type WantedVersion,
} from "./versions.ts";
export { describeWindow, isWindowOpen, nextOpening, type Window } from "./window.ts";
