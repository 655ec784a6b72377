import { join } from "node:path";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import { shellWord } from "@signalbox/model";
import { MANIFEST_FILE } from "./files.ts";

const SWITCH = "rack-01-switch-3";

const hintsWith = (manifest: string): [heading: string, commands: string[]][] => [
  ["Look around, from another terminal:", ["status", "switch list", "rack show rack-01", "events"]],
  [
    "Break a switch, and recover it:",
    [
      `sim inject job-fails ${SWITCH} --times 1`,
      `switch certificate ${SWITCH} --yes --wait`,
      `switch explain ${SWITCH}`,
      `switch resume ${SWITCH} --wait`,
    ],
  ],
  [
    "Upgrade the rack, and retire a switch:",
    [`rack upgrade rack-01 --manifest ${manifest} --yes --wait`, "switch decommission rack-01-switch-9 --yes --wait"],
  ],
];

/** With `mustName`, each command includes `--data`, because it would not find the folder by default. */
export function hints(data: string, mustName: boolean): string {
  const flag = mustName ? ` --data ${shellWord(data)}` : "";
  const blocks = hintsWith(shellWord(join(data, "demo", MANIFEST_FILE))).map(([heading, commands]) => [
    heading,
    ...commands.map((words) => `  ${PROGRAM} ${words}${flag}`),
  ]);
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n\nCtrl-C stops the site.`;
}
