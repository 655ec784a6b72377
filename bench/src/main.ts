import { availableParallelism, cpus, loadavg } from "node:os";
import { errorMessage } from "@signalbox/model";
import { MAX_RACKS } from "@signalbox/simulator";
import { Argument, InvalidArgumentError, program } from "commander";
import { type Benchmark, type Options, type Run, startRun } from "./benchmark.ts";
import { chaos, cluster, failover, failoverUnheld, rolling } from "./chaos/runs.ts";
import { engine } from "./engine/engine.ts";
import { adopt } from "./site/adopt.ts";
import { bringUp } from "./site/bring-up.ts";
import { detect } from "./site/detect.ts";
import { idle } from "./site/idle.ts";
import { largeRequests } from "./site/large-requests.ts";
import { newcomer, newcomerBaseline } from "./site/newcomer.ts";
import { react, reactBaseline } from "./site/react.ts";
import { fullTable, longJobs } from "./site/rms.ts";
import { watchers } from "./site/watchers.ts";

const BY_DEFAULT: Record<string, Benchmark> = { engine, bringup: bringUp, react, idle, newcomer };
/** Baselines are measured first, because the full site stays up once started and would share the machine with them. */
const BASELINES: Record<string, (run: Run) => Promise<unknown>> = { react: reactBaseline, newcomer: newcomerBaseline };
const BENCHMARKS: Record<string, Benchmark> = {
  ...BY_DEFAULT,
  adopt,
  detect,
  "long-jobs": longJobs,
  "full-table": fullTable,
  watchers,
  "large-requests": largeRequests,
  chaos,
  cluster,
  failover,
  "failover-unheld": failoverUnheld,
  rolling,
};

const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

program
  .name("./run bench")
  .addArgument(
    new Argument("[names...]", `by default ${Object.keys(BY_DEFAULT).join(", ")}`).choices(Object.keys(BENCHMARKS)),
  )
  .option("--racks <n>", "racks of nine switches, in place of each benchmark's own number", wholeNumber(1, MAX_RACKS))
  .option("--seconds <n>", "how long idle measures (default: 300)", wholeNumber(1, 86_400))
  .option("--seed <n>", "of a fault run", wholeNumber(0, 2 ** 31 - 1), 1)
  .option("--faults <n>", "how many a fault run injects", wholeNumber(1, 100_000))
  .option("--json", "print one line of JSON for each benchmark")
  .parse();

const { json, ...options } = program.opts<Options & { json?: boolean }>();
await using run = startRun(options);
const names = program.args.length > 0 ? program.args : Object.keys(BY_DEFAULT);
// A failure is kept, and reported by the benchmark that needs the baseline.
for (const name of names) await BASELINES[name]?.(run).catch(() => {});
for (const name of names) {
  const machine = { cores: availableParallelism(), cpu: cpus()[0]?.model, load: loadavg()[0], node: process.version };
  try {
    const { figures, lines, failed } = await (BENCHMARKS[name] as Benchmark)(run);
    const heading = `${name}, on ${machine.cores} cores of ${machine.cpu} (load ${machine.load?.toFixed(1)} at the start)`;
    console.log(json ? JSON.stringify({ name, ...figures, machine }) : [heading, ...lines, ""].join("\n"));
    if (failed) process.exitCode = 1;
  } catch (error) {
    console.error(`${name} failed: ${errorMessage(error)}`);
    process.exitCode = 1;
  }
}
