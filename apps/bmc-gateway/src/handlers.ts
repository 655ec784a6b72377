import { metrics } from "@opentelemetry/api";
import { createThrottle } from "@signalbox/batch";
import type { BusService, Vault } from "@signalbox/bus";
import { parseMac } from "@signalbox/model";
import {
  type Bmc,
  BmcFailureKind,
  type GatewayServiceService,
  type InspectBmcResponse,
  ResetKind,
  type Tray,
} from "@signalbox/proto/internal";
import type { Database } from "@signalbox/store";
import type { Logger } from "pino";
import type { Deadlines } from "./deadlines.ts";
import { BmcError, UntrustedCertificate } from "./failure.ts";
import { type Inspected, withFirstPassword } from "./first-password.ts";
import type { Leases } from "./leases.ts";
import type { Ledger } from "./ledger.ts";
import { resetOnce } from "./reset.ts";
import { changePassword } from "./rotation.ts";
import type { WithClient, Work } from "./with-client.ts";

const MAX_KEY_LENGTH = 512;
const RESETS = ["RESTART_SYSTEM", "FACTORY_RESET_BMC"] as const;

interface Parts {
  db: Database;
  vault: Vault;
  withClient: WithClient;
  ledger: Ledger;
  leases: Leases;
  deadlines: Deadlines;
  log: Logger;
}

/**
 * Normalises a MAC, because two spellings would give one BMC two leases. A bad one is refused here, where it cannot
 * fail a batch that other calls share.
 */
function checkedMac(text: string | undefined): string {
  const mac = parseMac(text ?? "");
  if (!mac) throw new Error(`${JSON.stringify(text ?? "")} is not a MAC address`);
  return mac;
}

const checkedBmc = (bmc: Bmc | undefined): Bmc => ({
  ip: "",
  loginPaths: [],
  ...bmc,
  mac: checkedMac(bmc?.mac),
});

export function gatewayHandlers(parts: Parts): BusService<typeof GatewayServiceService> {
  const { withClient, leases, deadlines, log } = parts;
  const throttle = createThrottle({ devices: "BMCs", slotMs: 1_000 });
  const calls = metrics.getMeter("bmc-gateway").createCounter("signalbox_bmc_calls", {
    description: "Calls answered by the BMC gateway, by call and result",
  });

  async function answerOf(found: Tray | BmcError): Promise<InspectBmcResponse> {
    if (!(found instanceof BmcError)) return { result: { $case: "tray", value: found } };
    const certificate = found instanceof UntrustedCertificate ? found.fingerprint : undefined;
    const pinnedFor = certificate && (await leases.pinnedFor(certificate));
    return {
      result: {
        $case: "failure",
        value: { kind: BmcFailureKind[found.kind], message: found.message, certificate, pinnedFor },
      },
    };
  }

  return {
    async inspectBmc(request) {
      const bmc = checkedBmc(request.bmc);
      using deadline = deadlines.start();
      let served: InspectBmcResponse["served"];
      const onServed = (certificate: typeof served): void => {
        served = certificate;
      };
      try {
        const visit: Work<Tray> = (_, { isSuppressed, inspect }) => {
          // A replica that was frozen may handle a request long after its caller gave up, when the BMC has been
          // suppressed for a wipe (S58).
          if (isSuppressed && !request.beforeCall)
            throw new BmcError("NOT_ASKED", "the BMC is suppressed, and is not read");
          return inspect(request);
        };
        const isMonitoring = request.withInventory || request.health !== undefined;
        const probe = <Result>(work: Work<Result>): Promise<Result> =>
          withClient(bmc, deadline, work, { isMonitoring, onServed });
        const read = async (): Promise<Inspected> =>
          request.firstPassword
            ? withFirstPassword(parts.vault, bmc.mac, request.firstPassword, probe, visit)
            : { tray: await probe(visit) };
        // Half of the time is kept for the BMC, which is not to be blamed for our queue.
        const waitMs = deadline.remainingMs() - deadline.totalMs / 2;
        const { tray, firstPassword } = await (request.beforeCall ? read() : throttle(waitMs, read));
        calls.add(1, { call: "inspect", result: "ok" });
        return { ...(await answerOf(tray)), firstPassword, served };
      } catch (error) {
        calls.add(1, { call: "inspect", result: error instanceof BmcError ? error.kind.toLowerCase() : "not_read" });
        if (!(error instanceof BmcError)) throw error;
        return { ...(await answerOf(error)), served };
      }
    },

    async resetBmc({ key, kind: asked, bmc: given, withheldBecause }) {
      const bmc = checkedBmc(given);
      if (key === "" || key.length > MAX_KEY_LENGTH)
        throw new Error(`a reset needs a key of 1 to ${MAX_KEY_LENGTH} characters`);
      const kind = RESETS.find((name) => ResetKind[name] === asked);
      if (!kind) throw new Error("a reset needs a kind");
      const call = { key, mac: bmc.mac, kind };
      if (withheldBecause)
        return (await parts.ledger.recall(call)) ?? { outcome: "rejected", message: withheldBecause };
      using deadline = deadlines.start();
      const { seen, ...result } = await resetOnce(parts, call, bmc, deadline);
      calls.add(1, { call: kind.toLowerCase(), result: result.outcome === "completed" ? "accepted" : result.outcome });
      log.info({ bmcMac: bmc.mac, key, kind, ...result }, "answered a request for a reset");
      return { ...result, seen: seen && (await answerOf(seen)) };
    },

    async changeBmcPassword({ key, bmc: given, version, verifyOnly }) {
      const bmc = checkedBmc(given);
      if (!version || !bmc.serialNumber) throw new Error("a change of password needs a version and a serial number");
      using deadline = deadlines.start();
      const { outcome, seen } = await changePassword(parts, { key, bmc, version, verifyOnly }, deadline);
      calls.add(1, { call: "change_password", result: seen instanceof BmcError ? seen.kind.toLowerCase() : "ok" });
      log.info({ bmcMac: bmc.mac, ...version, verifyOnly, outcome }, "answered a request for a password");
      return { outcome, seen: await answerOf(seen) };
    },

    ping: async () => ({}),

    async forgetBmc({ mac }) {
      const bmcMac = checkedMac(mac);
      const forgotten = await leases.forget(bmcMac);
      if (forgotten.pin || forgotten.hadHold)
        log.info({ bmcMac, ...forgotten }, "forgot a BMC's pin and login backoff");
      return forgotten;
    },
  };
}
