export type { Devices, DirectOperations, DirectRequest, DirectResult, Hardware } from "./hardware.ts";
export { startApi } from "./start.ts";
