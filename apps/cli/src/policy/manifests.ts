// The manifest files that policies name. They are read here, since the API cannot see them.
import { resolve } from "node:path";
import { CliError } from "../kit/errors.ts";
import { readManifest } from "../rack/work.ts";

interface Document {
  json: string;
  /** Where its file is. */
  folder?: string;
  placeOf(path: string[]): string;
}

function fileNamedBy({ json }: Document): string | undefined {
  if (!/firmwarepolicy/i.test(json)) return undefined;
  const file: unknown = JSON.parse(json)?.spec?.manifest?.file;
  return (typeof file === "string" && !file.includes("\0") && file.trim()) || undefined;
}

export async function withManifests<Source extends Document>(sources: Source[]): Promise<Source[]> {
  const complete: Source[] = [];
  for (const source of sources) {
    const file = fileNamedBy(source);
    try {
      complete.push(file ? { ...source, manifest: await readManifest(resolve(source.folder ?? "", file)) } : source);
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
      throw new CliError(`${source.placeOf(["spec", "manifest", "file"])}: spec.manifest.file: ${error.message}`);
    }
  }
  return complete;
}

/** Manifests are kept beside the documents, also those that no policy names any longer. */
export function isManifestText(text: string): boolean {
  try {
    const value = Object(JSON.parse(text));
    return "Milestones" in value && !("kind" in value);
  } catch {
    return false;
  }
}
