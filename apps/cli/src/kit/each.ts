// Runs a request that the API takes one object at a time, for many objects.
import { rpcFailure } from "@signalbox/client";
import { CliError, EXIT_FAILED } from "./errors.ts";
import { note, print, printJson } from "./output.ts";

const AT_ONCE = 16;

export interface Done {
  /** The line that is printed without `--json`. */
  text: string;
  /** The value that is printed with `--json`. */
  data: object;
}

/** A refusal for one object is reported and fails the command, but does not hold back the others. */
export async function forEachObject<Item extends { name: string }>(
  { json }: { json: boolean },
  items: readonly Item[],
  act: (item: Item) => Promise<Done>,
): Promise<void> {
  const results: { text?: string; data: object }[] = [];
  const queue = items.entries();
  async function work(): Promise<void> {
    for (const [index, item] of queue) {
      results[index] = await act(item).catch((error: unknown) => {
        const failure = error instanceof CliError ? error : rpcFailure(error);
        if (!failure) throw error;
        process.exitCode = EXIT_FAILED;
        note(`error: ${item.name}: ${failure.message}`);
        return { data: { name: item.name, error: failure.message, ...rpcFailure(error)?.refusal } };
      });
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  if (json) printJson(results.map(({ data }) => data));
  else print(results.flatMap(({ text }) => text ?? []));
}
