// Keeps count of a site's usable switches from its events alone, as a job scheduler might.
//
//   node packages/client/examples/usable-switches.ts [DATA_DIR]
import { readSite, subscribe } from "@signalbox/client";

const site = await readSite(process.argv[2] ?? ".signalbox");
// The newest event of every switch is always retained, so starting there gives the whole picture.
const subscription = await subscribe({ ...site.events, from: "newest" });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void subscription.close());

const usable = new Set<string>();
for await (const { kind, event } of subscription) {
  if (kind !== "switch.state") continue;
  if (event.usable) usable.add(event.switch_id);
  else usable.delete(event.switch_id);
  console.log(`${event.switch_id} is ${event.removed ? "removed" : event.state.state}; ${usable.size} usable`);
}
