// Only declarations: each action loads its own code, so that operator commands start fast.

import { list } from "@signalbox/cli/kit/options";
import { BACKEND_NAMES } from "@signalbox/model/backends";
import { Argument, type Command, Option } from "commander";
import { collect, MAX_JOB_MS, wholeNumber } from "./arguments.ts";
import { addCheckCommand } from "./check/commands.ts";
import { DEFAULT_NATS, DEFAULT_POSTGRES } from "./init/layout.ts";
import { configOption, serviceSecretsOption, siteSecretsOption } from "./options.ts";
import { addSecretsCommands } from "./secrets/commands.ts";
import { SERVICE_NAMES, type ServiceName } from "./services.ts";
import { addSimCommands } from "./sim/commands.ts";

const MAX_REPLICAS = 8;
/** The simulator's own limit. */
const MAX_RACKS = 6000;

function addDemo(program: Command): void {
  program
    .command("demo")
    .description("run a site on simulated switches, and watch them come up")
    .option("--racks <n>", "racks of nine switches (default: 1, or as many as last time)", wholeNumber(1, MAX_RACKS))
    .addOption(new Option("--backend <name>", "what configures them").choices(BACKEND_NAMES).default("rms"))
    .option("--fault <fault[@switch]>", "start with this fault; `sim kinds` lists them (repeatable)", collect)
    .option("--in-service", "the trays are in service already, and are adopted")
    .option("--once", "stop when every switch is Ready (status 0), or some cannot become so (status 1)")
    .action(async (_options: unknown, command: Command) => {
      const { demo } = await import("./demo/demo.ts");
      const dataNamed = command.getOptionValueSourceWithGlobals("data") !== "default";
      await demo({ ...command.optsWithGlobals(), dataNamed });
    });
}

function addUp(program: Command): void {
  program
    .command("up")
    .description("run every service of a site, with a private PostgreSQL and NATS unless the site file names them")
    .addOption(configOption().makeOptionMandatory())
    .addOption(siteSecretsOption())
    .option("--replicas <n>", "processes for each service", wholeNumber(1, MAX_REPLICAS), 1)
    .action(async (_options: unknown, command: Command) => {
      const { up } = await import("./up.ts");
      await up(command.optsWithGlobals());
    });
}

function addInit(program: Command): void {
  program
    .command("init")
    .description("create a site's keys, certificates and logins, in a folder for each service; what exists is kept")
    .argument("<dir>")
    .option("--postgres <address>", "where the services reach PostgreSQL", DEFAULT_POSTGRES)
    .option("--nats <address>", "where they reach NATS", DEFAULT_NATS)
    .option("--api-host <names>", "more host names or IP addresses for the API's certificate", list)
    .option("--client <names>", "also make a client certificate for each of these people or programs", list)
    .option("--renew", "write the certificates, nats.conf and init.sql again; keys and passwords stay")
    .action(async (dir: string, _options: unknown, command: Command) => {
      await (await import("./init/init.ts")).init(dir, command.optsWithGlobals());
    });
}

const nothingRanSinceOption = (): Option =>
  new Option(
    "--nothing-ran-since",
    "the site was stopped before the backup and has not run since, so hold no work back",
  );

function addBackup(program: Command): void {
  program
    .command("backup")
    .description("write the database and the vault key of a site of `up`, running or stopped, to a new file")
    .argument("<file>")
    .option("--without-key", "leave the vault key out, to keep it elsewhere")
    .action(async (file: string, _options: unknown, command: Command) => {
      const { dataFolderOf, siteOptionsOf } = await import("@signalbox/cli/kit/site-choice");
      const options = await siteOptionsOf(command);
      await (await import("./backup/backup.ts")).backup(file, { ...options, data: dataFolderOf(options) });
    });
  program
    .command("restore")
    .description("fill a new data folder, and an empty database if the site file names one, from a backup")
    .argument("<file>")
    .addOption(configOption().makeOptionMandatory())
    .addOption(siteSecretsOption())
    .option("--key <file>", "the vault key, for a backup that was made without it")
    .addOption(nothingRanSinceOption())
    .action(async (file: string, _options: unknown, command: Command) => {
      await (await import("./backup/restore.ts")).restore(file, command.optsWithGlobals());
    });
}

function addMigrate(program: Command): void {
  program
    .command("migrate")
    .description("as the database's owner, bring its schema up to date and grant the services their rights")
    .addOption(configOption())
    .addOption(serviceSecretsOption())
    .option(
      "--restored",
      "the database has just been restored: hold back work that could repeat, and publish every state again",
    )
    .addOption(nothingRanSinceOption())
    .action(async (_options: unknown, command: Command) => {
      await (await import("./migrate.ts")).migrateCommand(command.optsWithGlobals());
    });
}

function addServe(program: Command): void {
  program
    .command("serve")
    .description("run one service, or the simulator")
    .addArgument(new Argument("<service>").choices([...SERVICE_NAMES, "console", "simulator"]))
    .addOption(configOption("; the simulator listens where it looks for its backend and BMCs"))
    .addOption(serviceSecretsOption())
    .option("--racks <n>", "for the simulator: racks of nine switches", wholeNumber(1, MAX_RACKS), 1)
    .option("--job-ms <n>", "for the simulator: how long a job takes", wholeNumber(0, MAX_JOB_MS), 0)
    .option("--listen <address>", "for the simulator: its control address, whose host the others share", "127.0.0.1:0")
    .option("--inventory <dir>", "for the simulator: write the files that import its switches here")
    .option("--in-service", "for the simulator: the trays are in service, as another manager has left them")
    .action(async (service: ServiceName | "console" | "simulator", _options: unknown, command: Command) => {
      const { config, secrets } = command.opts();
      try {
        if (service === "simulator") await (await import("./serve-simulator.ts")).serveSimulator(command.opts());
        else if (config === undefined) command.error("error: required option '--config <file>' not specified");
        else await (await import("./serve.ts")).serve(service, config, secrets);
      } finally {
        // The service has drained, or failed to start. An open socket or the supervisor's channel must not keep it
        // alive.
        setImmediate(() => process.exit());
      }
    });
}

/** These make or run a site from its files. They would leave a context unused, and work on another site. */
function refuseContext(program: Command, command: Command): void {
  const takesNone = ["demo", "up", "init", "secrets", "migrate", "restore", "serve", "check"].includes(command.name());
  if (takesNone && program.getOptionValueSource("context") === "cli")
    program.error(`error: ${command.name()} works on files and folders, and takes no --context`);
}

export function addSiteCommands(program: Command): void {
  addDemo(program);
  addCheckCommand(program);
  addUp(program);
  addInit(program);
  addSecretsCommands(program);
  addMigrate(program);
  addBackup(program);
  addServe(program);
  addSimCommands(program);
  program.hook("preSubcommand", refuseContext);
}
