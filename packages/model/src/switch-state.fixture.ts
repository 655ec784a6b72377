// Stored states as text, since the order of keys is part of the form.
const ON = '{"operation":"poweron"}';
const RENEW = '{"operation":"reconfigurecertificate"}';
const WAIT = '{"WaitForComplete":{"job_id":"j-7"}}';
const off = (graceful: boolean) => `{"operation":"poweroff","graceful":${graceful}}`;
const reset = (graceful: boolean) => `{"operation":"reset","graceful":${graceful}}`;

const configuring = (step: string) => `{"state":"configuring","config_state":${step}}`;
const reprovisioning = (step: string) => `{"state":"reprovisioning","reprovisioning_state":"${step}"}`;
const decommissioning = (step: string, rest = "") =>
  `{"state":"decommissioning","decommissioning_state":{"state":"${step.toLowerCase()}"${rest}}}`;
const unrequested = (operation: string, rest = "") => `{"state":"maintenance","operation":${operation}${rest}}`;
const requested = (operation: string, rest = "") =>
  unrequested(
    operation,
    `,"request":{"requested_at":"2026-03-04T05:06:07Z","initiator":"ops","operation":${operation}}${rest}`,
  );
const job = (step: string) => `,"configure_certificate":${step}`;

export const STORED_STATES: [label: string, json: string][] = [
  ["Created", '{"state":"created"}'],
  [
    "Initializing/WaitForOsMachineInterface",
    '{"state":"initializing","initializing_state":"WaitForOsMachineInterface"}',
  ],
  ["Configuring/DisableMtls/Start", configuring('{"DisableMtls":{"disable_mtls":"Start"}}')],
  ["Configuring/DisableMtls/WaitForComplete", configuring(`{"DisableMtls":{"disable_mtls":${WAIT}}}`)],
  ["Configuring/ConfigureCertificate/Start", configuring('{"ConfigureCertificate":{"configure_certificate":"Start"}}')],
  [
    "Configuring/ConfigureCertificate/WaitForComplete",
    configuring(`{"ConfigureCertificate":{"configure_certificate":${WAIT}}}`),
  ],
  ["Configuring/RotateOsPassword", configuring('"RotateOsPassword"')],
  ["FetchInfo", '{"state":"fetchinfo"}'],
  ["Validating/ValidationComplete", '{"state":"validating","validating_state":"ValidationComplete"}'],
  ["BomValidating/BomValidationComplete", '{"state":"bomvalidating","bom_validating_state":"BomValidationComplete"}'],
  ["Ready", '{"state":"ready"}'],
  ["RotatingBmc", '{"state":"rotatingbmc","retry_count":2}'],
  ["Maintenance/PowerOn", requested(ON)],
  ["Maintenance/PowerOff", requested(off(false))],
  ["Maintenance/PowerOff", requested(off(true))],
  ["Maintenance/Reset", requested(reset(false))],
  ["Maintenance/Reset", requested(reset(true))],
  ["Maintenance/ReconfigureCertificate/Start", requested(RENEW, job('"Start"'))],
  ["Maintenance/ReconfigureCertificate/WaitForComplete", requested(RENEW, job(WAIT))],
  ...["WaitingForRackFirmwareUpgrade", "WaitingForNVOSUpgrade", "WaitingForNMXCConfigure"].map((step) => [
    `ReProvisioning/${step}`,
    reprovisioning(step),
  ]),
  ...Object.entries({
    SuppressingSiteExplorer: "",
    FactoryResetNvos: "",
    WaitingForNvosFactoryReset: ',"job_id":"j-7"',
    NvosFactoryResetOutcomeUnknown: ',"error":"timed out"',
    SuppressingNvosDhcp: "",
    RebootingSwitch: "",
    WaitingForNvosDhcpAcknowledgement: "",
    SuppressingBmcDhcp: "",
    FactoryResetBmc: "",
    WaitingForBmcDhcpAcknowledgement: "",
    DeletingManagedCredentials: "",
    Decommissioned: "",
  }).map(([step, rest]) => [`Decommissioning/${step}`, decommissioning(step, rest)]),
  ["Error", '{"state":"error","cause":"the fan is missing"}'],
  ["Deleting", '{"state":"deleting"}'],
];

export const OLDER_STATES: [older: string, today: string][] = [
  ['{"state":"ready","ready_state":"poweroff"}', '{"state":"ready"}'],
  ['{"state":"rotatingbmc"}', '{"state":"rotatingbmc","retry_count":0}'],
  [unrequested(ON), unrequested(ON)],
  [unrequested('{"operation":"poweroff"}'), unrequested(off(false))],
  [unrequested('{"operation":"reset"}'), unrequested(reset(false))],
  [requested('{"operation":"poweroff"}'), requested(off(false))],
  [requested('{"operation":"reset"}'), requested(reset(false))],
  [unrequested(RENEW), unrequested(RENEW, job('"Start"'))],
  [unrequested(RENEW, job('"Start"')), unrequested(RENEW, job('"Start"'))],
  [unrequested(RENEW, job(WAIT)), unrequested(RENEW, job(WAIT))],
];
