import type { Command } from "commander";

type Actions = typeof import("./contexts.ts");

export function addContextCommands(program: Command): void {
  const group = program.command("context").description("name the sites that you work with, and choose one");
  // These run without a session, which would first have to settle on a site.
  const add = (name: string, description: string, action: keyof Actions): Command =>
    group
      .command(name)
      .description(description)
      .action(async function () {
        await (await import("./contexts.ts"))[action](this);
      });
  const storing = (command: Command): Command =>
    command
      .option("--events-url <url>", "the site's NATS, for `events`")
      .option("--use", "also make it the current context");

  storing(add("add", "name the site of --api or --data, with the TLS options that you give", "add").argument("<name>"));
  storing(add("set", "change the options that you give, and keep the others", "set").argument("<context>"));
  add("use", "make a context the current one", "use").argument("<context>");
  add("unset", "have no current context", "unset");
  add("current", "print the current context's name", "current");
  add("list", "list the contexts", "list");
  add("delete", "forget a context; its site and files stay", "remove").argument("<context>");
}
