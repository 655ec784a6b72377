import { readFile } from "node:fs/promises";
import { serveRequests, vaultClient } from "@signalbox/bus";
import { GatewayServiceService } from "@signalbox/proto/internal";
import { type ServiceMain, startPruning } from "@signalbox/service";
import { SettingsError } from "@signalbox/service/settings";
import { createDeadlines } from "./deadlines.ts";
import { gatewayHandlers } from "./handlers.ts";
import { createLeases } from "./leases.ts";
import { createLedger } from "./ledger.ts";
import { createTransport } from "./redfish/transport.ts";
import { createWithClient } from "./with-client.ts";

/** How long a stop waits for calls that have changed nothing. A reset that has been sent is always waited for. */
const STOP_GRACE_MS = 2_000;

async function readCa(file: string): Promise<string> {
  const pem = await readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
    throw new SettingsError(`signalbox.bmc.ca_file: cannot read ${file} (${error.code})`);
  });
  if (!pem.includes("BEGIN CERTIFICATE"))
    throw new SettingsError(`signalbox.bmc.ca_file: ${file} holds no PEM certificate`);
  return pem;
}

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  const { signalbox } = context.settings;
  const settings = signalbox.bmc;
  const ca = settings.tls === "ca" && settings.ca_file ? await readCa(settings.ca_file) : undefined;
  const transport = createTransport({ connectTo: settings.connect_to, ca });
  onStop(() => transport.close());

  startPruning(context, { resets: signalbox.retention.ledger_days });
  const leases = createLeases(db, log);
  const deadlines = createDeadlines(settings.timeout);
  const vault = vaultClient(bus);
  const withClient = createWithClient({ settings, vault, leases, transport });
  const handlers = gatewayHandlers({ vault, withClient, ledger: createLedger(db), leases, deadlines, log });
  const stopServing = await serveRequests(bus, GatewayServiceService, handlers);
  onStop(async () => {
    const grace = setTimeout(deadlines.stop, STOP_GRACE_MS);
    await stopServing();
    clearTimeout(grace);
  });
};
