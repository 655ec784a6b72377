import { serveRequests, vaultClient } from "@signalbox/bus";
import { watchTls } from "@signalbox/certificates";
import { DumpServiceService, GatewayServiceService } from "@signalbox/proto/internal";
import { type ServiceMain, startPruning } from "@signalbox/service";
import { createDeadlines } from "./deadlines.ts";
import { dumpHandlers } from "./dump-handlers.ts";
import { gatewayHandlers } from "./handlers.ts";
import { createLeases } from "./leases.ts";
import { createLedger } from "./ledger.ts";
import { createTransport } from "./redfish/transport.ts";
import { createWithClient } from "./with-client.ts";

/** How long a stop waits for calls that have changed nothing. A reset that has been sent is always waited for. */
const STOP_GRACE_MS = 2_000;

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  const { signalbox } = context.settings;
  const settings = signalbox.bmc;
  const tls = watchTls("bmc", { ca: settings.tls === "ca" ? settings.ca_file : undefined });
  onStop(tls[Symbol.dispose]);
  const transport = createTransport({ connectTo: settings.connect_to, secureContext: tls.context });
  onStop(() => transport.close());

  startPruning(context, { resets: signalbox.retention.ledger_days });
  const leases = createLeases(db, log);
  const deadlines = createDeadlines(settings.timeout);
  const vault = vaultClient(bus);
  const withClient = createWithClient({ settings, vault, leases, transport, log });
  const handlers = gatewayHandlers({ db, vault, withClient, ledger: createLedger(db), leases, deadlines, log });
  const stopServing = await serveRequests(bus, GatewayServiceService, handlers);
  const stopDumps = await serveRequests(bus, DumpServiceService, dumpHandlers(withClient, deadlines));
  onStop(async () => {
    const grace = setTimeout(deadlines.stop, STOP_GRACE_MS);
    await Promise.all([stopServing(), stopDumps()]);
    clearTimeout(grace);
  });
};
