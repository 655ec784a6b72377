// A policy's manifest is settled when its document is applied, so that no fleet changes because a file on a server did.
import {
  BadManifest,
  fetchManifest,
  type Manifest,
  ManifestUnavailable,
  parseManifest,
  whyRmsRefuses,
} from "@signalbox/manifest";
import { POLICY_KIND } from "@signalbox/model";
import { type GivenManifest, parseGivenManifest } from "@signalbox/policies";
import type { ResourceDocument, ResourceProblem } from "@signalbox/proto/api";
import { storedManifest } from "@signalbox/rollouts";
import { findManifestDigests, type Queryable, storeManifest } from "@signalbox/store";
import { noteManifest } from "../audit/notes.ts";
import { readDocument } from "../config/documents.ts";
import { MAX_POLICIES } from "./kind.ts";

const FETCH_TIMEOUT_MS = 30_000;

async function manifestOf(db: Queryable, { file, url, digest = "" }: GivenManifest, text?: string): Promise<Manifest> {
  if (url !== undefined) return fetchManifest({ url, fetch_timeout: FETCH_TIMEOUT_MS });
  if (text !== undefined) return parseManifest(text);
  if (file !== undefined) throw new BadManifest("names a file, whose text did not come with the document");
  const isStored = (await findManifestDigests(db, digest, 1)).length > 0;
  const stored = isStored ? await storedManifest(db, digest) : undefined;
  if (!stored) throw new BadManifest("no manifest with this digest is stored; give its file or its url");
  return stored;
}

/** Gives the manifest as a stored spec names it. */
async function pin(db: Queryable, given: GivenManifest, text?: string): Promise<GivenManifest> {
  const manifest = noteManifest(await manifestOf(db, given, text));
  if (given.digest !== undefined && given.digest !== manifest.digest)
    throw new BadManifest(
      `the manifest ${manifest.name} has the digest ${manifest.digest}, and not the one that is given`,
    );
  const tooLarge = whyRmsRefuses(manifest.text);
  if (tooLarge) throw new BadManifest(tooLarge);
  return { url: given.url, digest: await storeManifest(db, manifest.text) };
}

function isPolicy(document: ResourceDocument): boolean {
  // Most documents of a large request need not be parsed.
  if (!/firmwarepolicy/i.test(document.json)) return false;
  const read = readDocument(document);
  return !Array.isArray(read) && read.kind === POLICY_KIND;
}

/** Stores the manifests of the policies among the documents. It stops at the first problem, since each may take long. */
export async function pinManifests(
  db: Queryable,
  given: ResourceDocument[],
): Promise<{ documents: ResourceDocument[]; problems: ResourceProblem[] }> {
  const documents = [...given];
  let policies = 0;
  for (const [at, document] of given.entries()) {
    if (!isPolicy(document)) continue;
    const refused = (...problems: Omit<ResourceProblem, "document">[]) => ({
      documents,
      problems: problems.map((problem) => ({ document: at, ...problem })),
    });
    if (++policies > MAX_POLICIES) return refused({ path: [], message: `is one more than ${MAX_POLICIES} policies` });
    const value = JSON.parse(document.json);
    const named = parseGivenManifest(value.spec?.manifest);
    if (Array.isArray(named)) return refused(...named);
    try {
      value.spec.manifest = await pin(db, named, document.manifest);
    } catch (error) {
      if (!(error instanceof BadManifest || error instanceof ManifestUnavailable)) throw error;
      return refused({ path: ["spec", "manifest"], message: error.message });
    }
    documents[at] = { origin: document.origin, json: JSON.stringify(value) };
  }
  return { documents, problems: [] };
}
