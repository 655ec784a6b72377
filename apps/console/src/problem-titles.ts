import type { ProblemCode } from "@signalbox/model";

const TITLES: Partial<Record<ProblemCode, string>> = {
  passwordOwed: "the NVOS password must be set again",
  leaving: "the switch is being retired",
  inUse: "a port belongs to another switch",
  unknownState: "the state is unknown to this version",
  unsupported: "the site or its backend cannot do this",
  incomplete: "something is missing from the inventory or the settings",
  rejected: "the backend refused the call",
  callFailed: "a call or its job failed",
  outcomeUnknown: "the outcome of a call is unknown",
  abandoned: "a job was abandoned",
  checkFailed: "a check failed",
  versionMismatch: "an update did not take effect",
  deadlineExceeded: "a step passed its deadline",
  terminated: "maintenance was terminated",
  removed: "a switch is no longer there",
  unclassified: "a problem from before the upgrade",
  overdue: "a step is overdue",
  retrying: "a step keeps failing",
  switchUnusable: "a switch is not usable",
  bmcUnreachable: "the BMC does not answer",
  bmcUntrusted: "the BMC's certificate is not trusted",
  bmcCertificateChanged: "the BMC's certificate has changed",
  nvosLoginRefused: "the NVOS login does not work",
  bmcLoginRefused: "the BMC's login does not work",
  bmcBusy: "the BMC is busy",
  bmcForbidden: "the BMC forbids its login to read it",
  bmcBadAnswer: "the BMC's answer cannot be used",
  addressShared: "two switches have one address",
  inDoubt: "a switch's identity is in doubt",
  unconfirmed: "a BMC did not confirm which tray it is",
  wrongDevice: "the address leads to another device",
};

/** A heading for every object that has this problem. A code without a heading stands for itself. */
export function problemTitle(code: string): string {
  return TITLES[code as ProblemCode] ?? code;
}
