// From the documents of a request to one wanted resource for each of their switches, or to what is wrong with them.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { DOCUMENT_LIMITS, DOCUMENT_TOO_LARGE, type ResourceSpec, whyJsonTooLarge } from "@signalbox/model";
import type { ResourceDocument as GivenDocument, ResourceProblem } from "@signalbox/proto/api";
import {
  KINDS,
  type KindName,
  type Problem,
  parseDocument,
  parseSpec,
  type ResourceDocument,
} from "@signalbox/resources";
import type { Queryable, ResourceOwner } from "@signalbox/store";
import { InvalidField, invalid, quoted } from "../refusals.ts";
import { findOwners, matchOwnerNames } from "../storage/resources.ts";
import { parseLabelSelector } from "../switches/selection.ts";

const MAX_RESOURCES = 200_000;
/** A label selector reads every switch, so a request may have only so many. */
const MAX_SITE_WIDE_SELECTORS = 256;
export const MAX_PROBLEMS = 100;
const SPECS_PER_TURN = 500;

export interface WantedResource {
  /** Its place in the request. */
  document: number;
  origin: string;
  owner: ResourceOwner;
  kind: KindName;
  name: string;
  spec: ResourceSpec;
  /** The reason that the annotation gives. */
  paused: string | undefined;
}

export const ownerTitle = ({ name, bmcMac }: ResourceOwner): string => name || bmcMac;

/** Without its spec, which is parsed when its turn comes: all of a request's together could take gigabytes. */
export function readDocument({ json }: GivenDocument): ResourceDocument | Problem[] {
  const excess =
    Buffer.byteLength(json) > DOCUMENT_LIMITS.bytes ? DOCUMENT_TOO_LARGE : whyJsonTooLarge(json, DOCUMENT_LIMITS);
  if (excess) return [{ path: [], message: excess }];
  try {
    const parsed = parseDocument(JSON.parse(json));
    return Array.isArray(parsed) ? parsed : { ...parsed, spec: undefined };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return [{ path: [], message: "is not JSON" }];
  }
}

/** Why a name means no one switch. */
export function whyNoOwner(name: string, bmcMacs: string[]): string | undefined {
  if (bmcMacs.length > 1) return `${quoted(name)} fits several switches, among them ${bmcMacs.slice(0, 5).join(", ")}`;
  return bmcMacs.length === 0 ? `no switch has the id, name, serial number or MAC ${quoted(name)}` : undefined;
}

type OwnersOf = (document: ResourceDocument) => Promise<ResourceOwner[] | Problem>;

async function ownerFinder(db: Queryable, documents: ResourceDocument[]): Promise<OwnersOf> {
  const names = [...new Set(documents.flatMap((document) => document.switch ?? []))];
  const matches = await matchOwnerNames(db, names);
  const byName = new Map(names.map((name, index) => [name, matches[index] ?? []]));
  const byMac = new Map((await findOwners(db, { bmcMacs: matches.flat() })).map((owner) => [owner.bmcMac, owner]));
  const siteWide = documents.filter(({ selector }) => selector && selector.rack === undefined);
  if (siteWide.length > MAX_SITE_WIDE_SELECTORS)
    throw invalid("documents", `at most ${MAX_SITE_WIDE_SELECTORS} may have a selector that names no rack`);

  return async ({ switch: name, selector }) => {
    if (name !== undefined) {
      const owners = (byName.get(name) ?? []).flatMap((mac) => byMac.get(mac) ?? []);
      const message = whyNoOwner(
        name,
        owners.map(({ bmcMac }) => bmcMac),
      );
      return message ? { path: ["switch"], message } : owners;
    }
    try {
      const owners = await findOwners(db, {
        rackId: selector?.rack,
        labels: parseLabelSelector(selector?.labels ?? ""),
      });
      return owners.length > 0 ? owners : { path: ["selector"], message: "matches no switch" };
    } catch (error) {
      if (!(error instanceof InvalidField)) throw error;
      return { path: ["selector", "labels"], message: error.reason };
    }
  };
}

/** Returns the function that gives the document's spec for each of its switches in turn. */
function specReader({ kind, spec: given }: ResourceDocument): (owner: ResourceOwner) => ResourceSpec | Problem[] {
  const personal = (KINDS[kind].personal ?? []).filter(
    (field) => (given as ResourceSpec | null)?.[field] !== undefined,
  );
  const holders = new Map<string, ResourceOwner>();
  let shared: ResourceSpec | undefined;
  return (owner) => {
    if (shared) return shared;
    const parsed = parseSpec(kind, given, owner);
    if (Array.isArray(parsed)) return parsed;
    const spec = parsed.spec as ResourceSpec;
    for (const field of personal) {
      const value = String(spec[field]);
      const other = holders.get(`${field} ${value}`);
      if (other) {
        const message = `${ownerTitle(other)} and ${ownerTitle(owner)} would both get ${quoted(value)}; use {name} or {serial}`;
        return [{ path: ["spec", field], message }];
      }
      holders.set(`${field} ${value}`, owner);
    }
    if (personal.length === 0) shared = spec;
    return spec;
  };
}

export async function readDocuments(
  db: Queryable,
  given: GivenDocument[],
): Promise<{ wanted: WantedResource[]; problems: ResourceProblem[] }> {
  if (given.length === 0) throw invalid("documents", "is required");
  const parsed: (ResourceDocument | Problem[])[] = [];
  let faults = 0;
  for (const one of given) {
    const read = readDocument(one);
    if (parsed.push(read) % SPECS_PER_TURN === 0) await yieldToOthers();
    if (Array.isArray(read)) faults += read.length;
    if (faults >= MAX_PROBLEMS) break;
  }
  const ownersOf = await ownerFinder(
    db,
    parsed.filter((one): one is ResourceDocument => !Array.isArray(one)),
  );

  const wanted: WantedResource[] = [];
  async function fanOut(read: ResourceDocument, document: number): Promise<Problem[]> {
    const owners = await ownersOf(read);
    if (!Array.isArray(owners)) return [owners];
    if (wanted.length + owners.length > MAX_RESOURCES)
      throw invalid("documents", `come to more than ${MAX_RESOURCES} resources; apply them in parts`);
    const { kind, name, annotations } = read;
    const origin = given[document]?.origin.slice(0, 200).toWellFormed() || `documents[${document}]`;
    const specFor = specReader({ ...read, spec: JSON.parse((given[document] as GivenDocument).json).spec });
    for (const owner of owners) {
      const spec = specFor(owner);
      if (Array.isArray(spec)) return spec;
      const count = wanted.push({ document, origin, owner, kind, name, spec, paused: annotations?.paused });
      if (count % SPECS_PER_TURN === 0) await yieldToOthers();
    }
    return [];
  }

  const problems: ResourceProblem[] = [];
  for (const [document, read] of parsed.entries()) {
    const found = Array.isArray(read) ? read : await fanOut(read, document);
    problems.push(...found.slice(0, MAX_PROBLEMS).map((problem) => ({ document, ...problem })));
    if (problems.length >= MAX_PROBLEMS) break;
  }
  return { wanted, problems: problems.slice(0, MAX_PROBLEMS) };
}
