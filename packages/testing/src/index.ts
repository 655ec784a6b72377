export { type BusMessage, type BusProxy, busProxy } from "./bus-proxy.ts";
export { cuttingProxy } from "./cutting-proxy.ts";
export { hasPgBouncer, type PgBouncer, startPgBouncer } from "./pgbouncer.ts";
export { startServers, type TestServers } from "./servers.ts";
export { type SilentProxy, silentProxy } from "./silent-proxy.ts";
export { canMakeSmallDisk, moveToSmallDisk, type SmallDisk } from "./small-disk.ts";
export { merge, type SiteTable } from "./tables.ts";
