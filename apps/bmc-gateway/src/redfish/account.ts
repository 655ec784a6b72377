import { badAnswer } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import { lastSegment, memberLinks } from "./collections.ts";
import { linkAt, stringAt } from "./json.ts";
import { failureOf, isSuccess, resourceOf } from "./replies.ts";
import type { Reply } from "./transport.ts";

/** What a tray has from the factory, and what the login backoff counts on (W25). */
const LOCKOUT_POLICY = { AccountLockoutThreshold: 10, AccountLockoutDuration: 600 };

async function accountService(client: RedfishClient): Promise<string> {
  const link = linkAt(await client.root(), "AccountService");
  if (!link) throw badAnswer("the BMC has no account service, so its password cannot be changed");
  return link;
}

/** The link to the client's own account. A tray names an account after its user, and other BMCs number them. */
export async function findAccount(client: RedfishClient): Promise<string> {
  const links = await memberLinks(client, linkAt(await client.get(await accountService(client)), "Accounts"));
  const isNamed = (link: string): number => Number(lastSegment(link) === client.username);
  for (const link of links.toSorted((one, other) => isNamed(other) - isNamed(one)))
    if (stringAt(await client.find(link), "UserName") === client.username) return link;
  throw badAnswer(`the BMC lists no account of the user ${client.username}`);
}

/** Returns the BMC's last answer. */
export async function patchResource(client: RedfishClient, link: string, body: object): Promise<Reply> {
  async function patch(spell: (tag: string) => string): Promise<Reply> {
    const current = await client.send({ method: "GET", link });
    const resource = resourceOf(`GET ${link}`, current);
    const tag = current.headers.etag ?? stringAt(resource, "@odata.etag")?.replace(/[^ -~]/g, "");
    return client.send({ method: "PATCH", link, body, headers: tag ? { "If-Match": spell(tag) } : {} });
  }

  const reply = await patch((tag) => tag);
  // Either the resource changed in between, or this is a BMC that refuses its own weak tags.
  return reply.status === 412 || reply.status === 428 ? patch((tag) => tag.replace(/^W\//, "")) : reply;
}

export async function setLockoutPolicy(client: RedfishClient): Promise<void> {
  const reply = await patchResource(client, await accountService(client), LOCKOUT_POLICY);
  if (!isSuccess(reply)) throw failureOf("the lockout policy", reply);
}
