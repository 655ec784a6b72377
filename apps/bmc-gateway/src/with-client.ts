// Gives a call a logged-in client for one BMC. It reads the login, takes the lease, applies the login backoff, checks
// the certificate, and keeps secrets out of errors.
import { isIP } from "node:net";
import type { Vault } from "@signalbox/bus";
import { foreignText } from "@signalbox/model";
import type { Bmc, Login, Tray } from "@signalbox/proto/internal";
import { formatAddress, type Settings } from "@signalbox/service/settings";
import { type Deadline, Stopping } from "./deadlines.ts";
import { BmcError, Unsupported } from "./failure.ts";
import { createInspector, type Scope } from "./inspect.ts";
import type { AuthResult, AuthState, Leases } from "./leases.ts";
import { loginBudget, refusedLoginMessage } from "./login-backoff.ts";
import { loginIds } from "./login-ids.ts";
import { mayRepin, pinAfter } from "./pin.ts";
import { openChannel } from "./redfish/channel.ts";
import { LoginRefused, RedfishClient } from "./redfish/client.ts";
import type { Transport } from "./redfish/transport.ts";
import { anyCertificate, pinnedCertificate, signedCertificate, type Trust } from "./redfish/trust.ts";

type BmcSettings = Settings["signalbox"]["bmc"];

/** With the default timeout, a BMC that hangs is known after 7.5 s and 15 s more. */
const PATIENCE = { shareOfTimeout: 1 / 8, leastMs: 1_000 };

export type Work<Result> = (client: RedfishClient, visit: Visit) => Promise<Result>;

/** With `isMonitoring` the point is to learn soon whether the BMC answers, so silence is not waited out. */
export type WithClient = <Result>(
  bmc: Bmc,
  deadline: Deadline,
  work: Work<Result>,
  options?: { isMonitoring: boolean },
) => Promise<Result>;

export interface Visit {
  isSuppressed: boolean;
  /** Reads the tray. Its serial number decides whether a certificate that is new gets pinned. */
  inspect(scope?: Scope): Promise<Tray>;
}

export interface Dependencies {
  settings: BmcSettings;
  vault: Vault;
  leases: Leases;
  transport: Transport;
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

async function firstLogin(vault: Vault, { loginPaths }: Bmc): Promise<{ path: string; login: Login }> {
  const paths = loginPaths.filter(Boolean);
  for (const path of paths) {
    const login = await vault.read(path);
    if (login) return { path, login };
  }
  throw new BmcError("NO_LOGIN", `the vault holds no login for the BMC at ${paths.join(" or ") || "any path"}`);
}

function backoffAfter(state: AuthState, loginId: string, client: RedfishClient): AuthResult["backoff"] {
  const { accepted, refusals, isPasswordRefused } = client;
  const before = accepted ? { refusals: 0, refusedLogins: [] } : state;
  if (refusals === 0) return accepted && state.refusals > 0 ? before : undefined;
  const refusedLogins = [...new Set([...before.refusedLogins, ...(isPasswordRefused ? [loginId] : [])])];
  return { refusals: before.refusals + refusals, refusedLogins };
}

export function createWithClient({ settings, vault, leases, transport }: Dependencies): WithClient {
  const idOf = loginIds(vault);
  const readTray = createInspector();
  const patienceMs = Math.max(PATIENCE.leastMs, settings.timeout * PATIENCE.shareOfTimeout);

  const withClient: WithClient = async (bmc, deadline, work, options) => {
    const origin = originOf(bmc, settings);
    const { path, login } = await firstLogin(vault, bmc);
    const loginId = await idOf(bmc.mac, login);
    const { state, release } = await leases.take(bmc.mac, deadline.signal);
    const budget = loginBudget(state, loginId);
    const trust = trustFor(bmc, state, settings);
    const channel = openChannel(transport, origin, trust, deadline, options?.isMonitoring ? patienceMs : undefined);
    const client = new RedfishClient(channel, login, budget);
    let serialNumber = "";
    async function inspect(scope: Scope = { withInventory: false }): Promise<Tray> {
      const tray = await readTray(client, bmc.mac, scope, bmc.serialNumber);
      // The parts that a stop has cut short are not unreadable.
      if (deadline.signal.reason instanceof Stopping) throw deadline.signal.reason;
      serialNumber = tray.serialNumber;
      return tray;
    }
    const result = (): AuthResult => ({
      ...pinAfter(bmc, state, {
        certificate: trust.learned,
        serialNumber,
        accepted: client.accepted,
        refusals: client.refusals,
      }),
      backoff: backoffAfter(state, loginId, client),
    });
    try {
      if (budget.tries === 0) {
        // The root needs no login, so a tray that dies while its login is held back is still noticed.
        if (options?.isMonitoring && !state.isSuppressed) await client.root();
        throw new LoginRefused();
      }
      return await work(client, { isSuppressed: state.isSuppressed, inspect });
    } catch (error) {
      if (error instanceof LoginRefused)
        error.message = refusedLoginMessage(path, (result().backoff ?? state).refusals);
      else if (error instanceof BmcError || error instanceof Unsupported) {
        error.message = foreignText(error.message, client.secrets);
      }
      throw error;
    } finally {
      await client.close();
      await release(result());
    }
  };

  return (bmc, deadline, work, options) =>
    withClient(bmc, deadline, work, options).catch((error: unknown) => {
      // A call that was cut short by a stop says nothing about the BMC.
      throw error instanceof BmcError && deadline.signal.reason instanceof Stopping ? deadline.signal.reason : error;
    });
}
