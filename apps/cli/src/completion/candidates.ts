import type { Command, Option } from "commander";

export interface Candidates {
  words: string[];
  /** The name of the argument or option value that is due, such as `switch`. */
  valueName?: string;
  /** The options typed so far that have a value, by attribute name. */
  given: Record<string, string>;
}

function optionsInReach(command: Command | null): Option[] {
  return command ? [...command.createHelp().visibleOptions(command), ...optionsInReach(command.parent)] : [];
}

/** What may stand in place of the last word, going by the command tree. */
export function candidates(program: Command, typed: readonly string[]): Candidates {
  const given: Record<string, string> = {};
  let command = program;
  let position = 0;
  let awaiting: Option | undefined;

  // Bash hands over --rack=a as three words, and the other shells as one.
  const before = typed.slice(0, -1).flatMap((word) => /^(--[^=]+)=(.*)/.exec(word)?.slice(1) ?? word);
  for (const word of before.filter((each) => each !== "=")) {
    const subcommand = command.commands.find((each) => each.name() === word || each.aliases().includes(word));
    if (awaiting) {
      given[awaiting.attributeName()] = word;
      awaiting = undefined;
    } else if (word.startsWith("-") && word !== "-") {
      awaiting = optionsInReach(command).find(({ long, short, required }) => required && [long, short].includes(word));
    } else if (subcommand) command = subcommand;
    else position++;
  }

  const current = typed.at(-1) ?? "";
  const offer = (words: readonly string[] = [], valueName?: string): Candidates => {
    return { words: [...new Set(words)].filter((word) => word.startsWith(current)), valueName, given };
  };
  if (awaiting) return offer(awaiting.argChoices, /<(\w+)/.exec(awaiting.flags)?.[1]);
  if (current.startsWith("-")) return offer(optionsInReach(command).flatMap(({ long }) => long ?? []));
  if (command.commands.length > 0) {
    const visible = position === 0 ? command.createHelp().visibleCommands(command) : [];
    return offer(visible.map((each) => each.name()));
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  return offer(argument?.argChoices, argument?.name());
}
