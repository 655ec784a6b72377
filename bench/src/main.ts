import { availableParallelism, cpus, loadavg } from "node:os";
import { errorMessage } from "@signalbox/model";
import { MAX_RACKS } from "@signalbox/simulator";
import { Argument, InvalidArgumentError, program } from "commander";
import type { Benchmark } from "./benchmark.ts";
import { bringUp } from "./bring-up.ts";

const BENCHMARKS: Record<string, Benchmark> = { bringup: bringUp };

function rackCount(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_RACKS) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_RACKS}.`);
}

program
  .name("./run bench")
  .addArgument(new Argument("[name]", "one benchmark; all by default").choices(Object.keys(BENCHMARKS)))
  .option("--racks <n>", "racks of nine switches", rackCount, 112)
  .option("--json", "print one line of JSON for each benchmark")
  .parse();

const { racks, json } = program.opts();
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (program.args.length > 0 && !program.args.includes(name)) continue;
  const machine = { cores: availableParallelism(), cpu: cpus()[0]?.model, load: loadavg()[0], node: process.version };
  const { figures, lines } = await benchmark({ racks }).catch((error: unknown) =>
    program.error(`${name} failed: ${errorMessage(error)}`),
  );
  const heading = `${name}, on ${machine.cores} cores of ${machine.cpu} (load ${machine.load?.toFixed(1)} at the start)`;
  console.log(json ? JSON.stringify({ name, ...figures, machine }) : [heading, ...lines].join("\n"));
}
