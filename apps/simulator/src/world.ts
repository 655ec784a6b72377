// Everything that the simulated services share: the trays, time, settings and faults.
import { FaultKind, JobKind, NsmStorage, type SwitchSpec } from "@signalbox/proto/simulator";
import { Clock } from "./clock.ts";
import { Faults } from "./faults.ts";
import { putInService } from "./in-service.ts";
import type { Login } from "./login.ts";
import { type Port, Tray } from "./tray.ts";

/** Why a service could not do its work on a tray. */
export class TrayError extends Error {
  readonly reason: "unreachable" | "unauthenticated";

  constructor(reason: TrayError["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** The result of some work on a tray, or why it could not be done. */
export function attempt<T>(work: () => T): T | TrayError {
  try {
    return work();
  } catch (error) {
    if (error instanceof TrayError) return error;
    throw error;
  }
}

/** Lower case with colons, or undefined for what is not a MAC. */
export function canonicalMac(text: string): string | undefined {
  const digits = text.toLowerCase().replace(/[\s:.-]/g, "");
  return /^[0-9a-f]{12}$/.test(digits) ? digits.replace(/..(?!$)/g, "$&:") : undefined;
}

export class World {
  readonly clock = new Clock();
  readonly faults = new Faults();
  readonly byBmcMac = new Map<string, Tray>();
  readonly byNvosMac = new Map<string, Tray>();
  readonly byBmcIp = new Map<string, Tray>();
  readonly byNvosIp = new Map<string, Tray>();
  readonly calls: Record<string, number> = {};
  readonly changingCalls: Record<string, number> = {};
  unknownHostRequests = 0;
  fullTableRefusals = 0;
  /** A port has come up, and asks for an address. */
  onBoot: (tray: Tray, port: Port) => void = () => {};

  readonly settings = {
    durations: new Map<JobKind, number>(),
    maxJobRecords: 10_000,
    jobExpiryMs: 24 * 3600_000,
    secureMode: true,
    certificateLifeMs: 365 * 24 * 3600_000,
    imageResetsPassword: true,
    olderRms: false,
    switchNames: { inCertificate: [] as string[], dnsDomain: "" },
    unimplemented: new Set<string>(),
    nsmStorage: NsmStorage.MEMORY as NsmStorage,
  };

  add(spec: SwitchSpec): void {
    if (this.byBmcMac.has(spec.bmcMac)) return;
    const tray: Tray = new Tray(spec, this.clock.now, (port) => this.onBoot(tray, port));
    this.byBmcMac.set(spec.bmcMac, tray);
    if (spec.inService) putInService(tray, spec.inService, this.settings);
    if (spec.nvosMac) this.byNvosMac.set(spec.nvosMac, tray);
    this.place(tray, "bmc", spec.bmcIp);
    this.place(tray, "nvos", spec.nvosIp);
  }

  /** Brings a port up at this address, and at no other. */
  place(tray: Tray, port: Port, address: string): void {
    const [byIp, field] = port === "bmc" ? [this.byBmcIp, "bmcIp" as const] : [this.byNvosIp, "nvosIp" as const];
    if (byIp.get(tray.spec[field]) === tray) byIp.delete(tray.spec[field]);
    tray.spec[field] = address;
    if (address) byIp.set(address, tray);
    this.onBoot(tray, port);
  }

  duration(kind: JobKind): number {
    const { durations } = this.settings;
    return durations.get(kind) ?? durations.get(JobKind.UNSPECIFIED) ?? 0;
  }

  countCall(name: string): void {
    this.calls[name] = (this.calls[name] ?? 0) + 1;
  }

  countChange(name: string): void {
    this.changingCalls[name] = (this.changingCalls[name] ?? 0) + 1;
  }

  isDead(tray: Tray): boolean {
    return this.faults.strike(FaultKind.TRAY_DEAD, { trays: [tray] }) !== undefined;
  }

  /** The tray whose operating system answers at this address. */
  nvosAt(ip: string): Tray | undefined {
    const tray = this.byNvosIp.get(ip);
    if (!tray?.powerOn || this.isDead(tray)) return undefined;
    return this.faults.strike(FaultKind.NVOS_UNREACHABLE, { trays: [tray] }) ? undefined : tray;
  }

  /** Logs in to a BMC as RMS or NSM would. Throws a TrayError. */
  openBmc(ip: string, login: Login): Tray {
    const tray = this.byBmcIp.get(ip);
    if (!tray || this.isDead(tray) || this.faults.strike(FaultKind.BMC_DROPS_CONNECTION, { trays: [tray] })) {
      throw new TrayError("unreachable", `BMC at ${ip} is unreachable`);
    }
    if (!tray.bmc.logIn(login, this.clock.now)) {
      throw new TrayError("unauthenticated", `BMC at ${ip} answered 401 Unauthorized`);
    }
    if (tray.bmc.passwordChangeRequired) {
      throw new TrayError("unauthenticated", `BMC at ${ip} answered 403 PasswordChangeRequired`);
    }
    return tray;
  }

  /** Logs in to NVOS with the first login that works, expired or not. Throws a TrayError. */
  reachNvos(ip: string, ...logins: Login[]): Tray {
    const tray = this.nvosAt(ip);
    if (!tray) throw new TrayError("unreachable", `switch at ${ip} is unreachable`);
    if (!tray.logInToNvos(this.clock.now, ...logins))
      throw new TrayError("unauthenticated", `authentication failed on ${ip}`);
    return tray;
  }

  /** Logs in to NVOS for ordinary work. Throws a TrayError. */
  openNvos(ip: string, login: Login): Tray {
    const tray = this.reachNvos(ip, login);
    if (tray.nvosLoginExpired) throw new TrayError("unauthenticated", `the password on ${ip} has expired`);
    return tray;
  }
}
