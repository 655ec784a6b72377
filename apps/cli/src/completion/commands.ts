import { Argument, type Command } from "commander";

/** Each script asks the program what may come next, so it never goes out of date. */
const SCRIPTS: Record<string, string> = {
  bash: `_signalbox() {
  local word IFS=$'\\n'
  COMPREPLY=()
  while read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <("$1" __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _signalbox signalbox
`,
  zsh: `#compdef signalbox
_signalbox() {
  local -a found
  found=(\${(f)"$(\${words[1]} __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _signalbox ]]; then _signalbox; else compdef _signalbox signalbox; fi
`,
  fish: `function __signalbox_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] __complete -- $words[2..] "$current" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$current"
end
complete -c signalbox -f -a '(__signalbox_complete)'
`,
};

export function addCompletionCommands(program: Command): void {
  program
    .command("completion")
    .description("print a shell's completion script")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: string) => void process.stdout.write(SCRIPTS[shell] ?? ""));
  program
    .command("__complete", { hidden: true })
    .argument("[word...]")
    .action(async (words: string[]) => (await import("./complete.ts")).complete(program, words));
}
