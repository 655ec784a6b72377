// One switch tray: the hardware that RMS, NSM and Redfish all act on. It knows nothing of jobs.
import { JobCounts, type SwitchSpec, type SwitchState, type Versions } from "@signalbox/proto/simulator";
import { BmcAccount } from "./bmc/account.ts";
import { type Component, FACTORY_VERSIONS, MINOR_VERSIONS } from "./firmware.ts";
import { TrayHealth } from "./health.ts";
import type { Login } from "./login.ts";
import { NvosConfig, type ServedCertificate } from "./nvue/config.ts";
import { Lockout } from "./nvue/lockout.ts";

export const RESET_TYPES = [
  "On",
  "ForceOn",
  "ForceOff",
  "GracefulShutdown",
  "GracefulRestart",
  "ForceRestart",
  "PowerCycle",
] as const;
export type ResetType = (typeof RESET_TYPES)[number];

export const NVOS_FACTORY_LOGIN: Readonly<Login> = { username: "admin", password: "admin" };

export interface Fabric {
  topologyType: string;
  extraStaticConfigs: { configFileName: string; key: string; value: string }[];
}

/** The simulator's settings that a new certificate follows. */
export interface Issuer {
  certificateLifeMs: number;
  switchNames: { inCertificate: string[] };
}

export type Port = "bmc" | "nvos";

export interface BmcTask {
  endsAt: number;
  failure: string;
  monitorAnswered: boolean;
}

export class Tray {
  readonly spec: SwitchSpec;
  readonly bmc: BmcAccount;
  readonly bmcTasks = new Map<string, BmcTask>();
  readonly versions: Versions = { ...FACTORY_VERSIONS };
  bmcDumps = 0;
  readonly nvueActions: { state: string; status: string }[] = [];
  readonly techSupportFiles: string[] = [];
  readonly minorVersions = { ...MINOR_VERSIONS };
  /** By the version of a package that RMS has installed, what its manifest said that the CPLDs report. */
  readonly cpldPackages = new Map<string, Record<string, string>>();
  readonly boundServices = new Set<string>();
  readonly nvos = new NvosConfig();
  readonly health = new TrayHealth();
  nvosLogin: Login;
  /** The factory login opens nothing but a password change or another reset. */
  nvosLoginExpired = false;
  /** What NVOS reports, where that is not the serial number that the BMC reports. */
  nvosSerial: string | undefined;
  powerOn = true;
  clusterEnabled = false;
  fabric: Fabric | undefined;
  systemResetAt: number;
  bmcResetAt: number;
  /** Stands for the BMC's self-signed certificate, which new firmware or a factory reset replaces. */
  bmcCertificate: object = {};

  readonly record = {
    jobsSubmitted: JobCounts.create(),
    certificateImports: 0,
    restarts: 0,
    powerOffs: 0,
    flashes: 0,
    flashesByComponent: {} as Record<string, number>,
    nvosResets: 0,
    nvosRefusals: 0,
    bmcResets: 0,
    bmcRequests: 0,
    nvueConnections: 0,
    portProbes: 0,
    nvueRequests: 0,
    nvueApplies: 0,
    lastDomain: undefined as string | undefined,
    lastServices: [] as string[],
    lastResetType: "",
    lastAllowedSsh: false,
    callsForOthers: [] as string[],
    lastJobAdmittedAt: 0n,
    lastJobEndReportedAt: 0n,
  };
  #failedNvosLogins = 0;
  readonly #nvosLockout = new Lockout();
  /** They stand for what the site's own password policy allows. */
  readonly #formerPasswords = new Set<string>();
  readonly #onBoot: (port: Port) => void;

  constructor(spec: SwitchSpec, now: number, onBoot: (port: Port) => void) {
    this.#onBoot = onBoot;
    this.spec = spec;
    this.bmc = new BmcAccount({ username: spec.bmcUsername, password: spec.bmcPassword });
    this.nvosLogin = { username: spec.nvosUsername, password: spec.nvosPassword };
    this.#formerPasswords.add(spec.nvosPassword);
    if (spec.factoryFresh) this.restoreNvosFactoryLogin();
    this.systemResetAt = now;
    this.bmcResetAt = now;
  }

  /** Undefined while NVUE serves the self-signed certificate that it came with. */
  get servedCertificate(): ServedCertificate | undefined {
    return this.boundServices.has("nvue_api") ? this.nvos.certificate : undefined;
  }

  /** Validity is in whole seconds. It follows the real clock and not the simulated one, because clients check it. */
  issueCertificate({ certificateLifeMs, switchNames }: Issuer): void {
    const from = Math.floor(Date.now() / 1000) * 1000;
    const notAfter = new Date(from + (this.nvos.certificateLifeMs ?? certificateLifeMs));
    this.nvos.certificate = {
      address: this.spec.nvosIp,
      dnsNames: switchNames.inCertificate,
      notBefore: new Date(from),
      notAfter,
    };
  }

  power(type: ResetType, now: number): void {
    const restart = type === "GracefulRestart" || type === "ForceRestart" || type === "PowerCycle";
    const on = type !== "ForceOff" && type !== "GracefulShutdown";
    if (restart) this.record.restarts++;
    if (!on) this.record.powerOffs++;
    const boots = restart || (on && !this.powerOn);
    this.powerOn = on;
    if (boots) this.#bootSystem(now);
    this.record.lastResetType = type;
  }

  /** Tries each distinct login in turn, until one works. Every one that is refused counts towards the lockout. */
  logInToNvos(now: number, ...logins: Login[]): boolean {
    const { username, password } = this.nvosLogin;
    const tried = new Set(logins.filter((login) => login.username === username).map((login) => login.password));
    const accepted = tried.values().some((given) => {
      const isIn = this.#nvosLockout.admits(given === password, now);
      if (!isIn) this.record.nvosRefusals++;
      return isIn;
    });
    if (!accepted) this.#failedNvosLogins++;
    return accepted;
  }

  /** NVOS's default rules, which it applies whenever the password is changed. */
  takesPassword(password: string): boolean {
    const isHard = [/.{8}/, /[A-Z]/, /[a-z]/, /\d/, /[^A-Za-z\d]/].every((rule) => rule.test(password));
    return this.#formerPasswords.has(password) || (isHard && !password.includes(NVOS_FACTORY_LOGIN.username));
  }

  setNvosPassword(password: string): void {
    this.#formerPasswords.add(password);
    this.nvosLogin = { username: this.nvosLogin.username, password };
    this.nvosLoginExpired = false;
  }

  restoreNvosFactoryLogin(): void {
    this.nvosLogin = NVOS_FACTORY_LOGIN;
    this.nvosLoginExpired = true;
    this.#nvosLockout.clear();
  }

  flash(versions: [Component, string][], now: number): void {
    this.record.flashes++;
    for (const [component, version] of versions) {
      this.versions[component] = version;
      if (component === "nvos") this.nvos.erase();
      if (component === "bmc") this.bmcCertificate = {};
      this.record.flashesByComponent[component] = (this.record.flashesByComponent[component] ?? 0) + 1;
    }
    this.#bootSystem(now);
  }

  leaveFabric(): void {
    this.clusterEnabled = false;
    this.fabric = undefined;
  }

  wipeNvos(): void {
    this.restoreNvosFactoryLogin();
    this.boundServices.clear();
    this.nvos.erase();
    this.leaveFabric();
  }

  resetNvos(now: number): void {
    this.record.nvosResets++;
    this.wipeNvos();
    this.#bootSystem(now);
  }

  #bootSystem(now: number): void {
    this.systemResetAt = now;
    this.nvos.boot();
    this.#onBoot("nvos");
  }

  rebootBmc(now: number): void {
    this.bmc.endSessions();
    this.bmcTasks.clear();
    this.bmcResetAt = now;
    this.#onBoot("bmc");
  }

  resetBmc(now: number): void {
    this.record.bmcResets++;
    this.bmc.restoreFactoryLogin();
    this.bmcCertificate = {};
    this.rebootBmc(now);
  }

  state(now: number): SwitchState {
    return {
      ...this.record,
      spec: this.spec,
      powerOn: this.powerOn,
      health: this.health.state(),
      boundServices: [...this.boundServices].sort(),
      versions: this.versions,
      clusterEnabled: this.clusterEnabled,
      fabricTopology: this.fabric?.topologyType ?? "",
      appliedJson: JSON.stringify(this.nvos.applied),
      startupJson: JSON.stringify(this.nvos.startup),
      certificateExpiresAt: this.servedCertificate?.notAfter,
      bmcPassword: this.bmc.password,
      nvosPassword: this.nvosLogin.password,
      nvosLockouts: this.#nvosLockout.count,
      nvosLocked: this.#nvosLockout.isLocked(now),
      bmcFailedLogins: this.bmc.failedLogins,
      bmcLocked: this.bmc.isLocked(now),
      bmcLockouts: this.bmc.lockouts,
      bmcPasswordChanges: this.bmc.passwordChanges,
      bmcSessions: this.bmc.sessionIds(now).length,
      failedLogins: this.bmc.failedLogins + this.#failedNvosLogins,
    };
  }
}
