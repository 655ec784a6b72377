export { startServers, type TestServers } from "./servers.ts";
export { merge, type SiteTable } from "./tables.ts";
