// What surrounds every call to a BMC: the login, the turn, the hold, the certificate, and keeping secrets out of errors.
import { isIP } from "node:net";
import type { Vault } from "@signalbox/bus";
import { foreignText } from "@signalbox/model";
import type { Bmc, Login } from "@signalbox/proto/internal";
import { formatAddress, type Settings } from "@signalbox/service/settings";
import { type Deadline, Stopping } from "./deadlines.ts";
import { BmcError, Unsupported } from "./failure.ts";
import { allowanceFor, holdMessage } from "./hold.ts";
import { loginIds } from "./login-ids.ts";
import { openChannel } from "./redfish/channel.ts";
import { LoginRefused, RedfishClient } from "./redfish/client.ts";
import type { Transport } from "./redfish/transport.ts";
import { anyCertificate, pinnedCertificate, signedCertificate, type Trust } from "./redfish/trust.ts";
import type { Known, Lesson, Turns } from "./turns.ts";

type BmcSettings = Settings["signalbox"]["bmc"];

export type Visit = <Result>(
  bmc: Bmc,
  deadline: Deadline,
  work: (client: RedfishClient, known: Known) => Promise<Result>,
) => Promise<Result>;

export interface VisitParts {
  settings: BmcSettings;
  vault: Vault;
  turns: Turns;
  transport: Transport;
}

function originOf({ ip }: Bmc, { port }: BmcSettings): URL {
  const origin = isIP(ip) ? URL.parse(`https://${formatAddress({ host: ip, port })}`) : null;
  if (!origin) throw new BmcError("UNREACHABLE", `the BMC's address ${JSON.stringify(ip)} is not an IP address`);
  return origin;
}

function trustFor({ ip }: Bmc, { pin }: Known, { tls, connect_to }: BmcSettings): Trust {
  if (tls === "ca") return signedCertificate(connect_to ? [ip, connect_to.host] : [ip]);
  return tls === "pinned" ? pinnedCertificate(pin) : anyCertificate;
}

async function firstLogin(vault: Vault, { loginPaths }: Bmc): Promise<{ path: string; login: Login }> {
  const paths = loginPaths.filter(Boolean);
  for (const path of paths) {
    const login = await vault.read(path);
    if (login) return { path, login };
  }
  throw new BmcError("NO_LOGIN", `the vault holds no login for the BMC at ${paths.join(" or ") || "any path"}`);
}

/** A certificate is pinned once its owner has accepted the login, so a stranger at the address leaves no pin behind. */
function lessonOf(known: Known, loginId: string, { accepted, refusals }: RedfishClient, trust: Trust): Lesson {
  const pin = accepted ? trust.learned : undefined;
  const before = accepted ? { refusals: 0, refusedLogins: [] } : known;
  if (refusals === 0) return { pin, hold: accepted && known.refusals > 0 ? before : undefined };
  const refusedLogins = [...new Set([...before.refusedLogins, loginId])];
  return { pin, hold: { refusals: before.refusals + refusals, refusedLogins } };
}

export function createVisit({ settings, vault, turns, transport }: VisitParts): Visit {
  const idOf = loginIds(vault);

  const visit: Visit = async (bmc, deadline, work) => {
    const origin = originOf(bmc, settings);
    const { path, login } = await firstLogin(vault, bmc);
    const loginId = await idOf(bmc.mac, login);
    const { known, end } = await turns.take(bmc.mac, deadline.signal);
    const allowance = allowanceFor(known, loginId);
    const trust = trustFor(bmc, known, settings);
    const client = new RedfishClient(openChannel(transport, origin, trust, deadline), login, allowance);
    const lesson = (): Lesson => lessonOf(known, loginId, client, trust);
    try {
      if (allowance.tries === 0) throw new LoginRefused();
      return await work(client, known);
    } catch (error) {
      if (error instanceof LoginRefused) error.message = holdMessage(path, (lesson().hold ?? known).refusals);
      else if (error instanceof BmcError || error instanceof Unsupported) {
        error.message = foreignText(error.message, client.secrets);
      }
      throw error;
    } finally {
      await client.close();
      await end(lesson());
    }
  };

  return (bmc, deadline, work) =>
    visit(bmc, deadline, work).catch((error: unknown) => {
      // A visit that was cut short by a stop says nothing about the BMC.
      throw error instanceof BmcError && deadline.signal.reason instanceof Stopping ? deadline.signal.reason : error;
    });
}
