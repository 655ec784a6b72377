export { findTargets, saveTargets } from "./audit/targets.ts";
export type {
  Abandonment,
  Collected,
  Devices,
  Diagnostics,
  DirectOperations,
  DirectRequest,
  DirectResult,
  Dispatched,
  Glance,
  Hardware,
  TechSupportFile,
} from "./hardware.ts";
export { inventoryWarnings } from "./inventory/warnings.ts";
export { changed } from "./requests/expected.ts";
export { REQUEST_ID_DAYS } from "./requests/once.ts";
export { startApi } from "./start.ts";
