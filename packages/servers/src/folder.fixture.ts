import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startWatchdog } from "./watchdog.ts";

/** The hardest place for a data folder: a name with spaces and quotes, under a folder that only its owner may enter. */
export async function awkwardFolder() {
  const parent = await mkdtemp(join(tmpdir(), "signalbox-servers-"));
  const dir = join(parent, "the site's data");
  await mkdir(dir);
  const watchdog = await startWatchdog(dir);
  onTestFinished(async () => {
    await watchdog.close();
    await rm(parent, { recursive: true });
  });
  return { parent, watchdog };
}
