// Gives a call a logged-in client for one BMC. It takes the lease, finds the login that works within the backoff, checks
// the certificate, and keeps secrets out of errors. A password is changed under the same lease, and the login is read
// under it, so no call logs in with a password that is being changed.
import { isIP } from "node:net";
import type { Vault } from "@signalbox/bus";
import { type CertificateFacts, foreignText } from "@signalbox/model";
import type { Bmc, Login, Tray } from "@signalbox/proto/internal";
import { formatAddress, type Settings } from "@signalbox/service/settings";
import type { Logger } from "pino";
import { type Deadline, Stopping } from "./deadlines.ts";
import { BmcError, Unsupported } from "./failure.ts";
import { createInspector, type Scope } from "./inspect.ts";
import type { AuthResult, AuthState, Leases } from "./leases.ts";
import { backoffAfter, type LoginBackoff, loginBudget, refusedLoginMessage } from "./login-backoff.ts";
import { loginIds } from "./login-ids.ts";
import { type Candidate, candidates, keepLogin, storedLogin } from "./logins.ts";
import { mayRepin, pinAfter } from "./pin.ts";
import { openChannel } from "./redfish/channel.ts";
import { type LoginBudget, LoginRefused, RedfishClient, readRoot } from "./redfish/client.ts";
import type { Transport } from "./redfish/transport.ts";
import { anyCertificate, observing, pinnedCertificate, signedCertificate, type Trust } from "./redfish/trust.ts";

type BmcSettings = Settings["signalbox"]["bmc"];

/** With the default timeout, a BMC that hangs is known after 7.5 s and 15 s more. */
const PATIENCE = { shareOfTimeout: 1 / 8, leastMs: 1_000 };

export type Work<Result> = (client: RedfishClient, visit: Visit) => Promise<Result>;

export interface VisitOptions {
  /** The point is to learn soon whether the BMC answers, so silence is not waited out. */
  isMonitoring?: boolean;
  /** A password to try if the BMC refuses every login that the vault has for it. */
  guess?: string;
  onServed?(certificate: CertificateFacts | undefined): void;
}

/** The work is begun again with another login if the BMC has refused one outright. */
export type WithClient = <Result>(
  bmc: Bmc,
  deadline: Deadline,
  work: Work<Result>,
  options?: VisitOptions,
) => Promise<Result>;

export interface Visit {
  isSuppressed: boolean;
  password: string;
  /** Reads the tray. Its serial number decides whether a new certificate is pinned, and a new login stored. */
  inspect(scope?: Scope): Promise<Tray>;
  /** Stores at once whether the BMC's password is uncertain. */
  setChanging(isChanging: boolean): Promise<void>;
}

export interface Dependencies {
  settings: BmcSettings;
  vault: Vault;
  leases: Leases;
  transport: Transport;
  log: Logger;
}

export function originOf({ ip }: Bmc, { port }: BmcSettings): URL {
  const origin = isIP(ip) ? URL.parse(`https://${formatAddress({ host: ip, port })}`) : null;
  if (!origin) throw new BmcError("UNREACHABLE", `the BMC's address ${JSON.stringify(ip)} is not an IP address`);
  return origin;
}

export function trustFor(
  bmc: Bmc,
  state: Pick<AuthState, "pin" | "spentFlash">,
  { tls, connect_to }: BmcSettings,
): Trust {
  if (tls === "ca") return signedCertificate(connect_to ? [bmc.ip, connect_to.host] : [bmc.ip]);
  return tls === "pinned" ? pinnedCertificate(state.pin, mayRepin(bmc, state)) : anyCertificate;
}

/** A tray that is not a switch yet has no serial number on record. */
export function isOwnTray({ serialNumber }: Bmc, tray: Tray): boolean {
  return !serialNumber || serialNumber === tray.serialNumber;
}

export function createWithClient({ settings, vault, leases, transport, log }: Dependencies): WithClient {
  const idOf = loginIds(vault);
  const readTray = createInspector();
  const patienceMs = Math.max(PATIENCE.leastMs, settings.timeout * PATIENCE.shareOfTimeout);

  async function withClient<Result>(
    bmc: Bmc,
    deadline: Deadline,
    work: Work<Result>,
    { isMonitoring = false, guess, onServed }: VisitOptions = {},
  ): Promise<Result> {
    const origin = originOf(bmc, settings);
    const lease = await leases.take(bmc.mac, deadline.signal);
    const { state } = lease;
    const trust = trustFor(bmc, state, settings);
    const asked = onServed ? observing(trust, onServed) : trust;
    const channel = openChannel(transport, origin, asked, deadline, isMonitoring ? patienceMs : undefined);
    const learned: AuthResult = {};
    const secrets = guess ? [guess] : [];
    const backoff = (): LoginBackoff => ({ ...state, ...learned.backoff });

    async function keep(candidate: Candidate, stored: Login): Promise<void> {
      try {
        await keepLogin(vault, bmc.mac, candidate, stored);
        learned.isChanging = false;
      } catch (error) {
        // A leak must be seen even while the vault takes no write. The login is still pending there.
        if (!isMonitoring) throw error;
        log.warn({ err: error, bmcMac: bmc.mac }, "cannot store the login that a BMC now has");
      }
    }

    /** Undefined if the BMC refused the login outright. */
    async function attempt(
      candidate: Candidate,
      stored: Login,
      loginId: string,
      budget: LoginBudget,
    ): Promise<{ result: Result } | undefined> {
      const { login } = candidate;
      // A try that may well fail is counted beforehand. Otherwise a gateway that kept crashing would lock the account.
      const isUncertain = state.isChanging || candidate.kind !== "stored";
      const before = backoff();
      if (isUncertain) await lease.save({ ...learned, unanswered: state.unanswered + budget.tries });
      const client = new RedfishClient(channel, login, budget);
      let serialNumber = "";
      const noteAnswers = (): void => {
        const peer = { certificate: trust.learned, serialNumber, accepted: client.accepted, refusals: client.refusals };
        Object.assign(learned, pinAfter(bmc, state, peer));
        learned.backoff = backoffAfter(before, loginId, client) ?? learned.backoff;
        learned.unanswered = client.accepted ? 0 : state.unanswered;
      };
      async function inspect(scope: Scope = { withInventory: false }): Promise<Tray> {
        const tray = await readTray(client, bmc.mac, scope, bmc.serialNumber);
        // The parts that a stop has cut short are not unreadable.
        if (deadline.signal.reason instanceof Stopping) throw deadline.signal.reason;
        serialNumber = tray.serialNumber;
        // Another tray at this address may have the same password.
        if (isUncertain && isOwnTray(bmc, tray)) await keep(candidate, stored);
        return tray;
      }
      async function setChanging(isChanging: boolean): Promise<void> {
        noteAnswers();
        await lease.save(Object.assign(learned, { isChanging }));
      }
      try {
        const visit = { isSuppressed: state.isSuppressed, password: login.password, inspect, setChanging };
        return { result: await work(client, visit) };
      } catch (error) {
        if (error instanceof LoginRefused && !client.accepted) return undefined;
        if (error instanceof BmcError || error instanceof Unsupported)
          error.message = foreignText(error.message, [...client.secrets, ...secrets]);
        throw error;
      } finally {
        await client.close();
        noteAnswers();
      }
    }

    let path = "";
    try {
      const stored = await storedLogin(vault, bmc);
      path = stored.path;
      secrets.push(stored.login.password);
      // The site's password goes only to a peer that is known to be this BMC.
      const isKnown = settings.tls !== "pinned" || state.pin !== null;
      const known = { stored: stored.login, isChanging: state.isChanging, guess: isKnown ? guess : undefined };
      const tried = new Set<string>();
      for await (const candidate of candidates(vault, bmc.mac, known)) {
        const loginId = await idOf(bmc.mac, candidate.login);
        const budget = loginBudget(backoff(), loginId, candidate.kind === "guess");
        if (budget.tries === 0 || tried.has(loginId)) continue;
        tried.add(loginId);
        const done = await attempt(candidate, stored.login, loginId, budget);
        if (done) return done.result;
      }
      // The root needs no login, so a tray that dies while its login is held back is still noticed.
      if (tried.size === 0 && isMonitoring && !state.isSuppressed) await readRoot(channel);
      throw new LoginRefused();
    } catch (error) {
      if (error instanceof LoginRefused) error.message = refusedLoginMessage(path, backoff());
      throw error;
    } finally {
      await lease.release(learned);
    }
  }

  return (bmc, deadline, work, options) =>
    withClient(bmc, deadline, work, options).catch((error: unknown) => {
      // A call that was cut short by a stop says nothing about the BMC.
      throw error instanceof BmcError && deadline.signal.reason instanceof Stopping ? deadline.signal.reason : error;
    });
}
