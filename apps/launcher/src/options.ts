// The options by which commands name a site's files.
import { delimiter } from "node:path";
import { oneValue } from "@signalbox/cli/kit/options";
import { Option } from "commander";

/** The variable lists files as PATH lists folders. A name on the command line may itself hold a colon. */
function siteFiles(text: string, earlier: string[] = []): string[] {
  const paths = text === process.env.SIGNALBOX_CONFIG ? text.split(delimiter).filter(Boolean) : [text];
  return [...earlier, ...(paths.length > 0 ? paths : [text]).map((path) => oneValue(path))];
}

export const configOption = (more = ""): Option =>
  new Option("--config <file>", `the site file; repeat it to lay one over another${more}`)
    .env("SIGNALBOX_CONFIG")
    .argParser(siteFiles);

export const serviceSecretsOption = (): Option =>
  new Option("--secrets <dir>", "its folder of those that init wrote").env("SIGNALBOX_SECRETS");

export const siteSecretsOption = (): Option =>
  new Option("--secrets <dir>", "the folder that init wrote").env("SIGNALBOX_SECRETS");
