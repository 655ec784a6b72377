export { builtCli, type CliProcess, type CliResult, launchCli, runCli } from "./cli.ts";
export { whereAre } from "./leaks.ts";
export { type SimulatedSite, type SimulatedSiteOptions, simulatedSite } from "./simulated-site.ts";
export { giveSmallDisk } from "./small-disks.ts";
export { type RunningSite, type SiteJson, whenServing } from "./up.ts";
