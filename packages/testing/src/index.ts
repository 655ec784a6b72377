export { type SiteTable, startServers, type TestServers } from "./servers.ts";
