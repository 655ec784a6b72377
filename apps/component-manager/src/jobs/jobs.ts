import { setMaxListeners } from "node:events";
import type { Vault } from "@signalbox/bus";
import { startRelay } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import type { Database } from "@signalbox/store";
import { ledgerOutbox } from "@signalbox/store/ledger";
import { reportGauges } from "@signalbox/telemetry";
import pLimit, { type LimitFunction } from "p-limit";
import type { Backend } from "../backends/backend.ts";
import { type Confirm, createConfirmer } from "../identity/confirmer.ts";
import { createIdentityReader, type IdentityReader } from "../identity/reader.ts";
import { startNvosWatcher } from "../identity/watcher.ts";
import { createInService, type InService } from "../in-service.ts";
import { startPlacementReader } from "../placements.ts";
import { type ReadVersions, startVersionWatcher } from "../versions/watcher.ts";
import { type Background, createBackground } from "./background.ts";
import { createDispatcher, type Dispatcher } from "./dispatcher.ts";
import { FIRST_POLL_MS } from "./ledger.ts";
import { ledgerGauges } from "./metrics.ts";
import { createNewPasswords, type NewPasswords } from "./new-password.ts";
import { createNodes, type Nodes } from "./nodes.ts";
import { startPoller } from "./poller.ts";
import { createReadings, type Readings } from "./readings.ts";

/** Everything between a request and the backend. A site with no component manager has none of it. */
export interface Jobs {
  db: Database;
  backend: Backend;
  nodes: Nodes;
  dispatcher: Dispatcher;
  confirm: Confirm;
  reader: IdentityReader;
  newPasswords: NewPasswords;
  readings: Readings;
  inService: InService;
  readVersions: ReadVersions;
  background: Background;
  /** Every call to the backend goes through it. */
  limit: LimitFunction;
  /** From now on, calls that have not been sent are rejected. */
  stopSending(): void;
}

export async function startJobs(context: ServiceContext, backend: Backend, vault: Vault): Promise<Jobs> {
  const { db, bus, log, settings, onStop } = context;
  const limit = pLimit(settings.switch_state_controller.controller.max_concurrency);
  const nodes = createNodes(db, vault, settings);
  const stop = new AbortController();
  const { signal: stopping } = stop;
  const background = createBackground();
  onStop(() => backend.close());
  onStop(reportGauges(() => ledgerGauges(db)));
  onStop(startRelay(db, ledgerOutbox, bus, log));
  const poller = startPoller({ db, log, settings, backend, nodes, vault, limit, stopping });
  onStop(poller.stop);
  onStop(background.drain);
  setMaxListeners(0, stopping);
  const reader = await createIdentityReader(context, stopping);
  onStop(startPlacementReader(context, backend, nodes, stopping).stop);
  startNvosWatcher(context, vault, reader);
  const confirm = createConfirmer(db, settings, nodes, reader);
  const dispatcher = createDispatcher({
    db,
    log,
    settings,
    backend,
    limit,
    confirm,
    stopping,
    onJobsStarted: () => poller.sweepIn(FIRST_POLL_MS),
  });
  return {
    db,
    backend,
    nodes,
    dispatcher,
    confirm,
    reader,
    newPasswords: createNewPasswords(context, vault, reader),
    inService: createInService(context, vault, nodes, reader, stopping),
    readVersions: startVersionWatcher(context, { backend, nodes, reader }, stopping),
    background,
    limit,
    stopSending: () => stop.abort(new Error("the component manager is stopping")),
    readings: createReadings({ bus, log }, backend, nodes, limit),
  };
}
