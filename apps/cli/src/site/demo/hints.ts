const SWITCH = "rack-01-switch-3";

const HINTS: [heading: string, commands: string[]][] = [
  ["Look around, from another terminal:", ["status", "switch list", `switch history ${SWITCH}`, "events"]],
  [
    "Break a switch, and recover it:",
    [
      `sim inject job-fails ${SWITCH} --times 1`,
      `switch certificate ${SWITCH} --yes --wait`,
      `switch explain ${SWITCH}`,
      `switch resume ${SWITCH} --wait`,
    ],
  ],
];

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `data` is the folder that the commands must name, if they cannot find it by themselves. */
export function hints(data: string | undefined): string {
  const flag = data === undefined ? "" : ` --data ${shellWord(data)}`;
  const blocks = HINTS.map(([heading, commands]) => [heading, ...commands.map((words) => `  ./run ${words}${flag}`)]);
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n\nCtrl-C stops the site.`;
}
