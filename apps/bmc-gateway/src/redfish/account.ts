import type { RedfishClient } from "./client.ts";
import { stringAt } from "./json.ts";
import { resourceOf } from "./replies.ts";
import type { Reply } from "./transport.ts";

/** Sets the password of the client's own account, and returns the BMC's last answer. */
export async function changePassword(client: RedfishClient, link: string, password: string): Promise<Reply> {
  client.secrets.unshift(password);

  async function patch(spell: (tag: string) => string): Promise<Reply> {
    const current = await client.send({ method: "GET", link });
    const account = resourceOf(`GET ${link}`, current);
    const tag = current.headers.etag ?? stringAt(account, "@odata.etag")?.replace(/[^ -~]/g, "");
    return client.send({
      method: "PATCH",
      link,
      body: { Password: password },
      headers: tag ? { "If-Match": spell(tag) } : {},
    });
  }

  const reply = await patch((tag) => tag);
  // Either the account changed in between, or this is a BMC that refuses its own weak tags.
  return reply.status === 412 || reply.status === 428 ? patch((tag) => tag.replace(/^W\//, "")) : reply;
}
