import type { Command } from "commander";
import type { Run } from "./session.ts";

/** A command's action. Its code is loaded only when it runs, so that no command pays for the others. */
export function action<Options>(load: () => Promise<Run<Options>>): (this: Command) => Promise<void> {
  return async function () {
    const [{ runInSession }, { siteOptionsOf }, { typedWords }, run] = await Promise.all([
      import("./session.ts"),
      import("./site-choice.ts"),
      import("./repeating.ts"),
      load(),
    ]);
    await runInSession(run, await siteOptionsOf<Options>(this), this.args, typedWords(this));
  };
}
