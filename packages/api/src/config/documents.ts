// From the documents of a request to its declarations and a wanted resource for each switch, or to what is wrong with them.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import {
  DOCUMENT_LIMITS,
  DOCUMENT_TOO_LARGE,
  type ResourceSpec,
  type Selector,
  whyJsonTooLarge,
} from "@signalbox/model";
import type { ResourceDocument as GivenDocument, ResourceProblem } from "@signalbox/proto/api";
import {
  declarationId,
  isSwitchKind,
  KINDS,
  type KindName,
  type Problem,
  parseDocument,
  parseSpec,
  parseTemplate,
  type ResourceDocument,
} from "@signalbox/resources";
import type { Queryable, ResourceOwner } from "@signalbox/store";
import { InvalidField, invalid, quoted } from "../refusals.ts";
import { findDeclarations } from "../storage/declarations.ts";
import { findOwners, matchOwnerNames } from "../storage/resources.ts";
import { parseLabelSelector } from "../switches/selection.ts";
import { SITE_KINDS, siteKind } from "./site-kinds.ts";

const MAX_RESOURCES = 200_000;
/** A label selector reads every switch, so a request may have only so many. */
export const MAX_SITE_WIDE_SELECTORS = 256;
export const MAX_PROBLEMS = 100;
const SPECS_PER_TURN = 500;

interface Wanted {
  /** Its place in the request. */
  document: number;
  origin: string;
  name: string;
  spec: ResourceSpec;
  /** The reason that the annotation gives. */
  paused: string | undefined;
}

export interface WantedResource extends Wanted {
  owner: ResourceOwner;
  kind: KindName;
  declarationId: string | null;
}

export interface WantedDeclaration extends Wanted {
  id: string;
  kind: string;
  selector: Selector | null;
}

export interface Wants {
  resources: WantedResource[];
  declarations: WantedDeclaration[];
  problems: ResourceProblem[];
}

export interface ReadOptions {
  /** Without it, a selector that is not stored yet must match a switch, since it may be mistyped. */
  allowUnmatched?: boolean;
  /** Leaves these specs empty and unread, for a request that has no use for them. */
  skipSpecs?: "all" | "declarations";
}

export const ownerTitle = ({ name, bmcMac }: ResourceOwner): string => name || bmcMac;

/** Without its spec, which is parsed when its turn comes: all of a request's together could take gigabytes. */
export function readDocument({ json }: GivenDocument): ResourceDocument | Problem[] {
  const excess =
    Buffer.byteLength(json) > DOCUMENT_LIMITS.bytes ? DOCUMENT_TOO_LARGE : whyJsonTooLarge(json, DOCUMENT_LIMITS);
  if (excess) return [{ path: [], message: excess }];
  try {
    const parsed = parseDocument(JSON.parse(json), Object.keys(SITE_KINDS));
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

function selectorOf({ selector }: ResourceDocument): Selector | null | Problem[] {
  if (!selector) return null;
  try {
    return { rack: selector.rack, labels: parseLabelSelector(selector.labels ?? "") };
  } catch (error) {
    if (!(error instanceof InvalidField)) throw error;
    return [{ path: ["selector", "labels"], message: error.reason }];
  }
}

type OwnersOf = (name: string) => ResourceOwner[] | Problem;

async function ownerFinder(db: Queryable, documents: ResourceDocument[]): Promise<OwnersOf> {
  const names = [...new Set(documents.flatMap((document) => document.switch ?? []))];
  const matches = await matchOwnerNames(db, names);
  const byName = new Map(names.map((name, index) => [name, matches[index] ?? []]));
  const byMac = new Map((await findOwners(db, { bmcMacs: matches.flat() })).map((owner) => [owner.bmcMac, owner]));
  const siteWide = documents.filter(({ selector }) => selector && selector.rack === undefined);
  if (siteWide.length > MAX_SITE_WIDE_SELECTORS)
    throw invalid("documents", `at most ${MAX_SITE_WIDE_SELECTORS} may have a selector that names no rack`);

  return (name) => {
    const bmcMacs = byName.get(name) ?? [];
    const message = whyNoOwner(
      name,
      bmcMacs.filter((mac) => byMac.has(mac)),
    );
    return message ? { path: ["switch"], message } : bmcMacs.flatMap((mac) => byMac.get(mac) ?? []);
  };
}

/** Returns the function that gives the document's spec for each of its switches in turn. */
function specReader(kind: KindName, given: unknown): (owner: ResourceOwner) => ResourceSpec | Problem[] {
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
  { allowUnmatched, skipSpecs }: ReadOptions = {},
): Promise<Wants> {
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

  const resources: WantedResource[] = [];
  const declarations: WantedDeclaration[] = [];

  async function fanOut(
    head: Omit<WantedResource, "owner" | "spec">,
    given: unknown,
    owners: ResourceOwner[],
  ): Promise<Problem[]> {
    if (resources.length + owners.length > MAX_RESOURCES)
      throw invalid("documents", `come to more than ${MAX_RESOURCES} resources; apply them in parts`);
    const specFor = specReader(head.kind, given);
    for (const owner of owners) {
      const spec = skipSpecs === "all" ? {} : specFor(owner);
      if (Array.isArray(spec)) return spec;
      if (resources.push({ ...head, owner, spec }) % SPECS_PER_TURN === 0) await yieldToOthers();
    }
    return [];
  }

  async function take(read: ResourceDocument, document: number): Promise<Problem[]> {
    const { kind, name, annotations } = read;
    const { json, origin } = given[document] as GivenDocument;
    const { spec } = JSON.parse(json);
    const head = {
      document,
      origin: origin.slice(0, 200).toWellFormed() || `documents[${document}]`,
      name,
      paused: annotations?.paused,
    };
    const selector = selectorOf(read);
    if (Array.isArray(selector)) return selector;
    function declare(id: string, parse: () => { spec: object } | Problem[]): Problem[] {
      const parsed = skipSpecs ? { spec: {} } : parse();
      if (Array.isArray(parsed)) return parsed;
      // As it will be read back, so that the two compare as equal.
      declarations.push({ ...head, id, kind, ...JSON.parse(JSON.stringify({ selector, spec: parsed.spec })) });
      return [];
    }

    if (!isSwitchKind(kind))
      return declare(declarationId(kind, name, null), () => siteKind(kind).parse(spec, selector));
    if (!selector) {
      const owners = ownersOf(read.switch as string);
      return Array.isArray(owners) ? fanOut({ ...head, kind, declarationId: null }, spec, owners) : [owners];
    }
    const id = declarationId(kind, name, selector);
    const owners = await findOwners(db, { rackId: selector.rack, labels: selector.labels });
    if (owners.length === 0 && !allowUnmatched && (await findDeclarations(db, { ids: [id] })).length === 0)
      return [{ path: ["selector"], message: "matches no switch; if it is for later ones, add --allow-unmatched" }];
    const faults = await fanOut({ ...head, kind, declarationId: id }, spec, owners);
    return faults.length > 0 ? faults : declare(id, () => parseTemplate(kind, spec));
  }

  const problems: ResourceProblem[] = [];
  for (const [document, read] of parsed.entries()) {
    const found = Array.isArray(read) ? read : await take(read, document);
    problems.push(...found.slice(0, MAX_PROBLEMS).map((problem) => ({ document, ...problem })));
    if (problems.length >= MAX_PROBLEMS) break;
  }
  return { resources, declarations, problems: problems.slice(0, MAX_PROBLEMS) };
}
