// Reading resources of which one may fail without the others being any less true.
import { foreignText } from "@signalbox/model";
import { BmcError } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import type { Resource } from "./json.ts";

/** Any other failure is of the whole BMC, or of its login. */
const OF_ONE_RESOURCE: BmcError["kind"][] = ["BUSY", "SERVER_ERROR", "BAD_ANSWER", "FORBIDDEN"];
/** A BMC is a small computer, so parts are read in turn, on one connection. One that is slow holds up the next this long. */
const TURN_MS = 1_000;

export interface Found {
  link: string;
  body: Resource;
}

/** With a problem, its body is empty. */
export interface Part extends Found {
  problem?: BmcError;
  isMissing?: boolean;
}

/** With a problem, the collection could not be listed. */
export interface Listing {
  members: Part[];
  problem?: BmcError;
}

/** Gives the failure in place of the result, if it concerns only what `read` asked for. */
export async function attempt<Result>(client: RedfishClient, read: () => Promise<Result>): Promise<Result | BmcError> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof BmcError) || !OF_ONE_RESOURCE.includes(error.kind)) throw error;
    return new BmcError(error.kind, foreignText(error.message, client.secrets));
  }
}

export async function readPart(client: RedfishClient, link: string): Promise<Part> {
  const body = await attempt(client, () => client.find(link));
  if (body instanceof BmcError) return { link, body: {}, problem: body };
  if (body) return { link, body };
  const message = foreignText(`the BMC answered 404 to GET ${link}`, client.secrets);
  return { link, body: {}, problem: new BmcError("SERVER_ERROR", message), isMissing: true };
}

/** In order. If it fails, no request is still under way. */
export async function readParts(client: RedfishClient, links: readonly string[]): Promise<Part[]> {
  const reads: Promise<Part>[] = [];
  let hasFailed = false;
  for (const link of links) {
    const read = readPart(client, link);
    reads.push(read);
    const turn = Promise.withResolvers<unknown>();
    const timer = setTimeout(turn.resolve, TURN_MS);
    read.then(turn.resolve, () => {
      hasFailed = true;
      turn.resolve(undefined);
    });
    await turn.promise;
    clearTimeout(timer);
    if (hasFailed) break;
  }
  await Promise.allSettled(reads);
  return Promise.all(reads);
}

export async function readListing(client: RedfishClient, list: () => Promise<string[]>): Promise<Listing> {
  const links = await attempt(client, list);
  return links instanceof BmcError ? { members: [], problem: links } : { members: await readParts(client, links) };
}

/** For a caller that cannot do without the part. */
export function whole(part: Part | undefined): Found | undefined {
  if (part?.problem) throw part.problem;
  return part;
}
