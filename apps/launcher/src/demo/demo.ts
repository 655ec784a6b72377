import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, connect } from "@signalbox/client";
import { type BackendName, cannot } from "@signalbox/model";
import { ExpectedRack, ExpectedSwitch } from "@signalbox/proto/forge";
import { type Site, SWITCHES_PER_RACK } from "@signalbox/simulator";
import { untilStopped } from "../signals.ts";
import { claimDataFolder } from "../supervisor/data-folder.ts";
import { planSite } from "../supervisor/site-plan.ts";
import { startSite } from "../supervisor/start-site.ts";
import { Supervisor } from "../supervisor/supervisor.ts";
import { type Display, obstacleLines, openDisplay } from "./display.ts";
import { parseFault, prepareSimulator } from "./faults.ts";
import { addDemoLogin, demoSite, hasRunBefore, writeDemoFiles } from "./files.ts";
import { hints } from "./hints.ts";
import { demoStatus, type Progress, readProgress } from "./progress.ts";

/** Simulated jobs take this long, so that a person can see each step. */
const JOB_MS = 400;
const POLL_MS = 150;
const IDLE_POLL_MS = 750;
/** A service that restarts is back well within this. */
const API_SILENCE_LIMIT_MS = 60_000;

export interface DemoOptions {
  racks?: number;
  backend: BackendName;
  fault?: string[];
  once?: boolean;
  inService?: boolean;
  json?: boolean;
  data: string;
  dataNamed: boolean;
}

async function importSite(client: Client, { expectedRacks, expectedSwitches }: Site, adopt?: boolean): Promise<void> {
  await client.inventory.importInventory({
    racks: expectedRacks.expected_racks.map((rack) => ({
      origin: rack.rack_id,
      rack: ExpectedRack.fromJSON({
        ...rack,
        rack_id: { id: rack.rack_id },
        rack_profile_id: { id: rack.rack_profile_id },
      }),
    })),
    switches: expectedSwitches.expected_switches.map((entry) => ({
      origin: entry.metadata.name,
      switch: ExpectedSwitch.fromJSON({ ...entry, rack_id: { id: entry.rack_id } }),
    })),
    dryRun: false,
    adopt,
  });
}

/** Shows progress until `isOver` says so, or `signal` aborts. */
async function follow(
  client: Client,
  display: Display,
  signal: AbortSignal,
  isOver: (progress: Progress) => boolean,
): Promise<Progress> {
  let progress: Progress | undefined;
  for (let heardAt = Date.now(); ; ) {
    const askedAt = Date.now();
    try {
      progress = await readProgress(client, progress);
      heardAt = Date.now();
      display.show(progress);
      if (isOver(progress)) return progress;
    } catch (error) {
      if (Date.now() - heardAt > API_SILENCE_LIMIT_MS) throw error;
    }
    // Watching a large site must not slow it down.
    const leastMs = progress && demoStatus(progress) !== "under way" ? IDLE_POLL_MS : POLL_MS;
    await sleep(Math.min(2000, leastMs + 5 * (Date.now() - askedAt)), undefined, { signal });
  }
}

export function demo(options: DemoOptions): Promise<void> {
  const { racks, backend, fault = [], once, inService, json = false, data, dataNamed } = options;
  const display = openDisplay(json);
  const seconds = (since: number): string => ((performance.now() - since) / 1000).toFixed(1);
  return untilStopped(async (signal) => {
    // If `--once` is stopped early, it has not seen every switch Ready, and must not report success.
    if (once) process.exitCode = 1;
    await using stops = new AsyncDisposableStack();
    const dir = once && !dataNamed ? stops.use(await mkdtempDisposable(join(tmpdir(), "signalbox-demo-"))).path : data;
    const site = await demoSite(dir, racks);
    // The simulator forgets its trays between runs, and a switch that is Ready is not brought up again.
    const hasFreshTray = !inService && !hasRunBefore(dir) && !cannot(backend, "first-password");
    const fresh = hasFreshTray ? site.switches[SWITCHES_PER_RACK - 1] : undefined;
    const faults = fault.map((text) => parseFault(text, site));
    const folder = stops.use(await claimDataFolder(dir, "demo"));
    const config = await writeDemoFiles(folder.path, backend, site);
    display.say(
      `Starting a site for ${site.switches.length} simulated switches, with the ${backend} backend, in ${dir}`,
    );

    // The API's address is given up last, so that calls in flight drain.
    const addresses = stops.use(new AsyncDisposableStack());
    const supervisor = stops.use(await Supervisor.open({ folder, logs: "files", signal }));
    const size = ["--racks", String(site.expectedRacks.expected_racks_count), "--job-ms", String(JOB_MS)];
    await supervisor.addServices(["simulator"], () => [
      "--config",
      config,
      ...size,
      ...(inService ? ["--in-service"] : []),
    ]);
    const login = await addDemoLogin(folder.path);
    const plan = addresses.use(await planSite({ config: [config] }));
    const { api, simulator, console: link } = await startSite(supervisor, plan, 1, login);
    display.say(`The API is at ${api}, and the logs are in ${join(dir, "logs")}\n`);
    if (!once) display.say(`The console is at ${link}\n\n${hints(data, dataNamed)}\n`);

    const client = stops.adopt(connect({ address: api, requester: "demo" }), ({ close }) => close());
    await prepareSimulator(simulator as string, api, faults, fresh?.bmcMac);
    const importedAt = performance.now();
    await importSite(client, site, inService);
    const end = await follow(
      client,
      display,
      signal,
      (progress) => once === true && demoStatus(progress) !== "under way",
    );
    if (demoStatus(end) === "ready") {
      display.say(
        `\nAll ${end.ready} switches are Ready, and so is every rack, ${seconds(importedAt)} s after the import.`,
      );
      process.exitCode = 0;
    } else {
      const stuck =
        end.obstacles.length > 0
          ? `${end.obstacles.length} of ${end.expected} switches`
          : `${end.failedRacks.length} of ${end.racks.expected} racks`;
      console.error(
        `\n${stuck} cannot become Ready:\n${obstacleLines([...end.obstacles, ...end.failedRacks]).join("\n")}`,
      );
    }
  });
}
