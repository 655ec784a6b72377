import type { BackendName } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";
import type { Backend } from "./backend.ts";
import { createMockBackend } from "./mock.ts";
import { createNsmBackend } from "./nsm/backend.ts";
import { observed } from "./observed.ts";
import { createRmsBackend } from "./rms/backend.ts";

const FACTORIES: Record<BackendName, (settings: Settings) => Backend> = {
  rms: createRmsBackend,
  nsm: createNsmBackend,
  mock: createMockBackend,
};

/** Undefined when the site has no component manager. Until the first call, it only reads the server's certificate. */
export function createBackend(settings: Settings): Backend | undefined {
  const manager = settings.component_manager;
  return manager && observed(FACTORIES[manager.nv_switch_backend](settings));
}
