import { badAnswer } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import { linksAt, stringAt } from "./json.ts";

const MAX_PAGES = 64;
const MAX_MEMBERS = 256;
/** Links are stored, and shown. */
const FIT_LINK = /^\P{C}{1,256}$/u;

/** The links to a collection's members, over all its pages. A collection that is absent has none. */
export async function memberLinks(client: RedfishClient, link: string | undefined): Promise<string[]> {
  const members = new Set<string>();
  const followed = new Set<string>();
  let page = await client.find(link);
  while (page) {
    for (const member of linksAt(page, "Members")) {
      if (!FIT_LINK.test(member))
        throw badAnswer(`the BMC lists a member of ${link} whose link is too long or not text`);
      members.add(member);
    }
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

export function lastSegment(link: string): string {
  return link.split("/").findLast(Boolean) ?? "";
}
