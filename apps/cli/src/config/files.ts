// Resource files as documents for the API, which judges them, and its problems as places in those files.
import { dirname } from "node:path";
import type { ResourceDocument, ResourceProblem } from "@signalbox/proto/api";
import { Composer, isMap, isNode, isScalar, isSeq, LineCounter, type Node } from "yaml";
import { CliError } from "../kit/errors.ts";
import { fileName, MIB, readText } from "../kit/files.ts";
import { note } from "../kit/output.ts";
import { count } from "../kit/text.ts";
import { isManifestText } from "../policy/manifests.ts";
import { filesAt } from "./folders.ts";
import { limitedTokens, MAX_DOCUMENTS, type Refuse } from "./yaml-tokens.ts";
import { jsonReader } from "./yaml-values.ts";

const MAX_FILE_BYTES = 16 * MIB;
/** What the API takes in one request. Only aliases can make a file come to so much. */
const MAX_JSON_BYTES = 64 * MIB;
const MAX_SHOWN = 20;

export interface Source extends ResourceDocument {
  /** Where the files that it names are looked for. */
  folder?: string;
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

  const refuse: Refuse = (offset, cause) => {
    throw new CliError(`${place(offset)}: ${cause}`);
  };

  const lines = text.replace(/\r\n?/g, "\n");
  let firstFault: [offset: number, cause: string] | undefined;
  function refuseFault(offset: number, message: string): never {
    const isPlaceholder = /^\s*\w+: *\{\w+\}/.test(lines.slice(lines.lastIndexOf("\n", offset - 1) + 1));
    // The composer catches what is thrown, and reports it again for each node around the fault.
    firstFault ??= [offset, isPlaceholder ? "a value that starts with { needs quotes" : message];
    return refuse(...firstFault);
  }
  // Left to itself the composer collects every fault, which takes half a minute for a megabyte of them.
  const composer = new Composer({ merge: true, stringKeys: true, uniqueKeys: false });
  Object.assign(composer, {
    onError: (at: number | number[] | { offset: number }, _code: string, message: string) =>
      refuseFault(typeof at === "number" ? at : Array.isArray(at) ? (at[0] ?? 0) : at.offset, message),
  });
  const sources: Source[] = [];
  let size = 0;
  for (const document of composer.compose(limitedTokens(lines, lineCounter, refuse))) {
    const [fault] = document.errors;
    if (fault) refuseFault(fault.pos[0], fault.message);
    const { contents } = document;
    if (!contents || (isScalar(contents) && contents.value === null)) continue;
    const jsonOf = jsonReader(document, refuse);
    for (const node of (isSeq(contents) ? contents.items : [contents]) as Node[]) {
      const start = node.range?.[0] ?? 0;
      const placeOf = (path: string[]): string => place(offsetOf(node, path) ?? start);
      const json = jsonOf(node);
      size += json.length;
      if (size > MAX_JSON_BYTES) refuse(start, `the documents come to more than ${MAX_JSON_BYTES / MIB} MiB`);
      if (sources.push({ origin: place(start), json, placeOf }) > MAX_DOCUMENTS)
        refuse(start, `more than ${MAX_DOCUMENTS} documents`);
    }
  }
  if (sources.length === 0) throw new CliError(`${name}: holds no resource`);
  return sources;
}

export async function readResources(paths: string[]): Promise<Source[]> {
  const sources: Source[][] = [];
  let size = 0;
  for (const given of paths) {
    for (const path of await filesAt(given)) {
      const text = await readText(path, MAX_FILE_BYTES);
      if (path !== given && isManifestText(text)) continue;
      const own = parseResources(fileName(path), text).map((source) => ({ ...source, folder: dirname(path) }));
      for (const { json } of own) size += json.length;
      if (size > MAX_JSON_BYTES) throw new CliError(`the documents come to more than ${MAX_JSON_BYTES / MIB} MiB`);
      sources.push(own);
    }
  }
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
