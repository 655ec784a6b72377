import { PROGRAM } from "@signalbox/cli/kit/invocation";
import { shellWord } from "@signalbox/model";

/** The command that adds a context, named as nearly like `title` as a context may be. */
export function addContextLine(title: string, options: Record<string, string>): string {
  const name =
    title
      .replace(/[^\w.@-]+/g, "-")
      .replace(/^\W+/, "")
      .slice(0, 64) || "site";
  const words = Object.entries(options).map(([option, value]) => `--${option} ${shellWord(value)}`);
  return `${PROGRAM} context add ${name} ${words.join(" ")}`;
}
