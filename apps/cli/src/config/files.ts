// Resource files as documents for the API, which judges them, and its problems as places in those files.
import type { ResourceDocument, ResourceProblem } from "@signalbox/proto/api";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseAllDocuments } from "yaml";
import { CliError } from "../kit/errors.ts";
import { fileName, MIB, readText } from "../kit/files.ts";
import { note } from "../kit/output.ts";
import { count } from "../kit/text.ts";

const MAX_FILE_BYTES = 16 * MIB;
const MAX_SHOWN = 20;

export interface Source extends ResourceDocument {
  /** The file and the line of the value at this path, or of the nearest one that is there. */
  placeOf(path: string[]): string;
}

function offsetOf(node: unknown, [step, ...rest]: string[]): number | undefined {
  if (!isNode(node) || step === undefined) return undefined;
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
  const [label, value] = isSeq(node) ? Array(2).fill(node.items[Number(step)]) : [pair?.key, pair?.value];
  return offsetOf(value, rest) ?? (isNode(label) ? label.range?.[0] : undefined);
}

/** JSON is YAML too. A document that is a list counts as one document for each item. */
export function parseResources(name: string, text: string): Source[] {
  const lineCounter = new LineCounter();
  const place = (offset = 0): string => `${name}: line ${lineCounter.linePos(offset).line}`;

  function sourceOf(node: Node, document: Document): Source {
    const placeOf = (path: string[]): string => place(offsetOf(node, path) ?? node.range?.[0]);
    try {
      return { origin: placeOf([]), json: JSON.stringify(node.toJS(document)), placeOf };
    } catch (error) {
      throw new CliError(`${placeOf([])}: ${(error as Error).message.split("\n")[0]}`);
    }
  }

  const options = { lineCounter, prettyErrors: false, merge: true, stringKeys: true, logLevel: "error" } as const;
  const sources = parseAllDocuments(text.replace(/\r\n?/g, "\n"), options).flatMap((document) => {
    const [fault] = [...document.errors, ...document.warnings];
    const { contents } = document;
    if (fault) {
      const isPlaceholder = /^\s*\w+: *\{\w+\}/.test(
        text.split(/\r\n?|\n/)[lineCounter.linePos(fault.pos[0]).line - 1] ?? "",
      );
      throw new CliError(
        `${place(fault.pos[0])}: ${isPlaceholder ? "a value that starts with { needs quotes" : fault.message}`,
      );
    }
    if (!contents || (isScalar(contents) && contents.value === null)) return [];
    return ((isSeq(contents) ? contents.items : [contents]) as Node[]).map((node) => sourceOf(node, document));
  });
  if (sources.length === 0) throw new CliError(`${name}: holds no resource`);
  return sources;
}

export async function readResources(paths: string[]): Promise<Source[]> {
  const sources: Source[][] = [];
  for (const path of paths) sources.push(parseResources(fileName(path), await readText(path, MAX_FILE_BYTES)));
  return sources.flat();
}

export function describeProblem(sources: Source[], { document, path, message }: ResourceProblem): string {
  const field = path.map((step, index) => (/^\d+$/.test(step) ? `[${step}]` : index > 0 ? `.${step}` : step)).join("");
  return `${sources[document]?.placeOf(path)}: ${field || "the document"}: ${message}`;
}

/** Throws if there is any problem, with the file and line of each. */
export function refuseProblems(sources: Source[], problems: ResourceProblem[]): void {
  if (problems.length === 0) return;
  note(problems.slice(0, MAX_SHOWN).map((problem) => describeProblem(sources, problem)));
  const found = problems.length > MAX_SHOWN ? `more than ${MAX_SHOWN} problems` : count(problems.length, "problem");
  throw new CliError(`${found}, so nothing was changed`);
}
