// Reads what shows that a tray is in service: for its adoption, and for the dry run of an import (X41).
import type { Glance } from "@signalbox/api";
import { createThrottle } from "@signalbox/batch";
import type { Vault } from "@signalbox/bus";
import { nvosLoginPath, type ServiceAnswer, type ServiceReading } from "@signalbox/model";
import {
  describeSigns,
  type Greeting,
  greet,
  probePort,
  readService,
  SwitchFault,
  signsOfService,
} from "@signalbox/nvue";
import type { ServiceContext } from "@signalbox/service";
import { type Queryable, readIdentities } from "@signalbox/store";
import { expectedSwitches, identities } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { IdentityReader } from "./identity/reader.ts";
import type { Nodes } from "./jobs/nodes.ts";

export interface InService {
  /** Logs in to the NVOS of a switch. Rejects if its turn comes after more than `waitMs`. */
  read(switchId: string, waitMs: number): Promise<ServiceAnswer>;
  survey(addresses: string[]): Promise<Glance[]>;
}

/** A survey begins no look after this long. */
const SURVEY_MS = 20_000;
const SURVEY_AT_ONCE = 64;
/** A reading is up to ten requests, so a sound one takes longer than a BMC's. */
const SLOT_MS = 5_000;

/** The other expected switch whose serial number this one's NVOS gave. It may not have been discovered yet. */
async function declaredOwner(db: Queryable, bmcMac: string, serialNumber: string): Promise<string | undefined> {
  const { rows } = await db.execute<{ mac: string | null }>(sql`
    select (select min(other.bmc_mac) from ${expectedSwitches} as other
      where lower(other.serial_number) = lower(own.nvos_serial) and other.bmc_mac <> own.bmc_mac) as mac
    from ${identities} as own where own.bmc_mac = ${bmcMac} and own.nvos_serial <> ${serialNumber}`);
  return rows[0]?.mac ?? undefined;
}

export function createInService(
  { db, settings }: ServiceContext,
  vault: Vault,
  nodes: Nodes,
  { connector, readNvos }: IdentityReader,
  stopping: AbortSignal,
): InService {
  const { nvue } = settings.signalbox;
  const ports = settings.nvlink_config.switch_reachability;
  const limit = pLimit(SURVEY_AT_ONCE);
  const throttle = createThrottle({ devices: "switches", slotMs: SLOT_MS });

  async function greeting(ip: string): Promise<Greeting | undefined> {
    if (connector instanceof SwitchFault) return undefined;
    try {
      return await greet(connector, { ip, name: "" });
    } catch (error) {
      if (error instanceof SwitchFault) return undefined;
      throw error;
    }
  }

  async function answerTo({ reason, message: why }: SwitchFault, ip: string | null): Promise<ServiceAnswer> {
    if (reason === "LoginRefused") return { kind: "refused", why };
    if (reason === "Unreachable") return { kind: "silent", why };
    return { kind: ip && (await greeting(ip))?.isSelfSigned ? "selfSigned" : "blocked", why };
  }

  async function glance(host: string): Promise<Glance> {
    const shown = await greeting(host);
    if (!shown) return "silent";
    const isPlain = signsOfService({ greeting: shown }).length === 0;
    const port = isPlain && ports.nmx_t_port;
    const telemetry = port ? await probePort({ host, port }, nvue.proxy, ports.probe_timeout) : undefined;
    const signs = signsOfService({ greeting: shown, servesTelemetry: telemetry?.kind === "open" });
    return { signs, description: describeSigns(signs) };
  }

  async function read(switchId: string): Promise<ServiceAnswer> {
    const endpoint = await nodes.find(switchId);
    const identity = endpoint && [...(await readIdentities(db, [endpoint.expected.bmcMac])).values()][0];
    if (!endpoint?.record || !identity) return { kind: "silent", why: "it has no expected switch" };
    if (endpoint.record.pause) throw new Error("the switch was paused while it waited to be read");
    const login = await vault.read(nvosLoginPath(identity.bmcMac));
    if (!login?.password) return { kind: "blocked", why: "neither the vault nor the inventory has its NVOS login" };

    let reading: ServiceReading | undefined;
    const signal = AbortSignal.timeout(2 * nvue.timeout);
    const verdict = await readNvos({ ...endpoint, identity }, login, signal, async (client) => {
      reading = await readService(client);
    });
    // A reading that we cut short says nothing of the switch.
    if (verdict.fault?.reason === "Unreachable") stopping.throwIfAborted();
    if (verdict.fault) return answerTo(verdict.fault, identity.nvosIp);
    if (verdict.kind === "another") return { kind: "another", why: verdict.why };
    if (!reading) return { kind: "silent", why: verdict.kind === "unconfirmed" ? verdict.why : "it gave no answer" };
    const owner = await declaredOwner(db, identity.bmcMac, endpoint.record.serialNumber);
    if (owner) return { kind: "another", why: `NVOS reports the serial number of the expected switch ${owner}` };
    return { kind: "read", reading };
  }

  return {
    read: (switchId, waitMs) => throttle(waitMs, () => read(switchId)),

    survey(addresses) {
      const until = performance.now() + SURVEY_MS;
      return limit.map(addresses, (host) => (performance.now() < until ? glance(host) : "late"));
    },
  };
}
