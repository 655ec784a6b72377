export type {
  Abandonment,
  Devices,
  DirectOperations,
  DirectRequest,
  DirectResult,
  Dispatched,
  Hardware,
} from "./hardware.ts";
export { startApi } from "./start.ts";
