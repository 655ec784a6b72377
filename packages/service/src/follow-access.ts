// The rules of access are read again while the API and the console run. They stay in files, and not in the database, so that they hold
// through its outage or its restore, and so that whoever has shut every admin out can undo that without the API.
import { isDeepStrictEqual } from "node:util";
import { every, type Reading, readLater, readNow } from "@signalbox/certificates";
import { errorMessage } from "@signalbox/model";
import { gauge, reportGauges, type Sample } from "@signalbox/telemetry";
import type { Logger } from "pino";
import { type RuleSet, type Rules, rulesIn } from "./settings/access.ts";
import { type Layer, layerOf, readTable, SettingsError } from "./settings/layers.ts";

const POLL_MS = 500;

interface Source {
  path: string;
  /** The last reading that was taken up, and what it said. */
  good: Reading;
  layer: Layer;
  previous: Reading;
  refusal?: string;
}

const layerIn = (path: string, reading: Reading): Layer =>
  layerOf(typeof reading === "string" ? {} : readTable(path, reading), path);

/** A file that has gone, is empty or has a misspelt table would parse, and let in whoever it had shut out. */
function editedLayer({ path, layer: before }: Source, reading: Reading): Layer {
  if (typeof reading === "string") throw new SettingsError(`cannot read ${path} (${reading})`);
  if (reading.length === 0) throw new SettingsError(`${path} is empty`);
  const layer = layerIn(path, reading);
  for (const key of layer.repeated) throw new SettingsError(`${path}: ${key}: is set twice, in different spellings`);
  const unknown = layer.unknown.find((key) => !before.unknown.includes(key));
  if (unknown) throw new SettingsError(`${path}: ${unknown}: is unknown`);
  return layer;
}

/** Each entry that differs, with null for one that has gone. */
function changesBetween(before: Rules, after: Rules): Record<string, string | null> {
  const changes = Object.entries(after).flatMap(([table, entries]) => {
    const [was, is] = [new Map(Object.entries(before[table] ?? {})), new Map(Object.entries(entries))];
    const names = [...new Set([...was.keys(), ...is.keys()])].filter((name) => was.get(name) !== is.get(name));
    return names.map((name) => [`${table}.${name}`, is.get(name) ?? null]);
  });
  return Object.fromEntries(changes);
}

/**
 * Calls `apply` now and at each change. Later files lie over earlier ones. Each keeps its last good content by itself,
 * so that a slip in the site file does not hold up a revocation in another.
 */
export function followAccess<Tables extends Rules>(
  set: RuleSet<Tables>,
  paths: string[],
  log: Pick<Logger, "info" | "warn">,
  apply: (rules: Tables) => unknown,
  pollMs = POLL_MS,
): Disposable {
  const sources = paths.map((path): Source => {
    const good = readNow(path);
    return { path, good, previous: good, layer: layerIn(path, good) };
  });
  let rules = rulesIn(
    set,
    sources.map(({ layer }) => layer),
    process.env,
  );

  function takeUp(source: Source, reading: Reading): void {
    const layer = editedLayer(source, reading);
    const layers = sources.map((one) => (one === source ? layer : one.layer));
    // A fault must not hide under a later file, and then be blamed on that file's next edit.
    rulesIn(set, layers.slice(0, sources.indexOf(source) + 1));
    const next = rulesIn(set, layers, process.env);
    Object.assign(source, { good: reading, layer });
    if (isDeepStrictEqual(next, rules)) return;
    log.info({ audit: true, file: source.path, changes: changesBetween(rules, next) }, `the ${set.title} changed`);
    rules = next;
    apply(rules);
  }

  function offer(source: Source, reading: Reading): void {
    // A file is judged once it reads the same twice, since an editor may be half way through it.
    const isSettled = isDeepStrictEqual(reading, source.previous);
    source.previous = reading;
    if (!isSettled) return;
    try {
      if (!isDeepStrictEqual(reading, source.good)) takeUp(source, reading);
      source.refusal = undefined;
    } catch (error) {
      const cause = errorMessage(error);
      if (cause !== source.refusal) log.warn({ file: source.path }, `${cause}; keeping its last good ${set.title}`);
      source.refusal = cause;
    }
  }

  apply(rules);
  const closed = new AbortController();
  const samples = (): Sample[] => sources.map(({ path, refusal }) => [Number(refusal !== undefined), { source: path }]);
  const withdraw = reportGauges(async () => [
    gauge("signalbox_access_file_refused", "1 while an edit of a file with rules of access is not taken up", samples()),
  ]);
  void every(pollMs, closed.signal, async () => {
    const readings = await Promise.all(paths.map(readLater));
    if (!closed.signal.aborted) for (const [at, source] of sources.entries()) offer(source, readings[at] as Reading);
  });
  return {
    [Symbol.dispose](): void {
      closed.abort();
      withdraw();
    },
  };
}
