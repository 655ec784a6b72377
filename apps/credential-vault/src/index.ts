import { serveRequests } from "@signalbox/bus";
import { VaultServiceService } from "@signalbox/proto/internal";
import { type ServiceMain, startPruning } from "@signalbox/service";
import { accessRecord } from "./accesses.ts";
import { startBuiltInBackend } from "./built-in/backend.ts";
import { vaultHandlers } from "./handlers.ts";
import { startHashiCorpBackend } from "./hashicorp/backend.ts";

const BACKENDS = { "built-in": startBuiltInBackend, hashicorp: startHashiCorpBackend };

export const main: ServiceMain = async (context) => {
  const { settings, db, bus, log, onStop } = context;
  const { vault } = settings.signalbox;
  const backend = await BACKENDS[vault.backend](context);
  const record = accessRecord(db);
  startPruning(context, { vaultAccesses: vault.access_retention_days });
  onStop(await serveRequests(bus, VaultServiceService, vaultHandlers(backend, record, log)));
};
