export { startServers, type TestServers } from "./servers.ts";
export type { SiteTable } from "./tables.ts";
