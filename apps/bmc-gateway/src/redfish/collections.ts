import { badAnswer } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import { linksAt, type Resource, stringAt } from "./json.ts";

const MAX_PAGES = 64;
const MAX_MEMBERS = 256;
/** A BMC is a small computer, so only this many members are read at once. */
const WIDTH = 3;

/** The links to a collection's members, over all its pages. A collection that is absent has none. */
export async function memberLinks(client: RedfishClient, link: string | undefined): Promise<string[]> {
  const members = new Set<string>();
  const followed = new Set<string>();
  let page = await client.find(link);
  while (page) {
    for (const member of linksAt(page, "Members")) members.add(member);
    if (members.size > MAX_MEMBERS) throw badAnswer(`the BMC lists more than ${MAX_MEMBERS} members in ${link}`);
    const next = stringAt(page, "Members@odata.nextLink");
    if (!next) break;
    if (followed.has(next) || followed.add(next).size >= MAX_PAGES) {
      throw badAnswer(`the BMC's pages of ${link} do not end`);
    }
    page = await client.get(next);
  }
  return [...members];
}

/**
 * Returns the members by link and in order, without those that have vanished. If it fails, no request is still under
 * way.
 */
export async function readMembers(client: RedfishClient, links: string[]): Promise<Map<string, Resource>> {
  const members = new Map<string, Resource>();
  for (let start = 0; start < links.length; start += WIDTH) {
    const group = links.slice(start, start + WIDTH);
    for (const read of await Promise.allSettled(group.map(async (link) => ({ link, body: await client.find(link) })))) {
      if (read.status === "rejected") throw read.reason;
      if (read.value.body) members.set(read.value.link, read.value.body);
    }
  }
  return members;
}

export function lastSegment(link: string): string {
  return link.split("/").findLast(Boolean) ?? "";
}
