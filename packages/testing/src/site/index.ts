export { builtCli, type CliProcess, type CliResult, launchCli, runCli } from "./cli.ts";
export { type SimulatedSite, type SimulatedSiteOptions, simulatedSite } from "./simulated-site.ts";
export { type RunningSite, type SiteJson, whenServing } from "./up.ts";
