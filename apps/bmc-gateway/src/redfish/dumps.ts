// The BMC's own diagnostic dump. It is recognised as a new entry of the log, since not every BMC names a task for it.
import type { DumpTicket } from "@signalbox/proto/internal";
import { BmcError, Unsupported } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import { lastSegment, memberLinks } from "./collections.ts";
import { findManager } from "./discovery.ts";
import { linkAt, stringAt } from "./json.ts";
import { bodyOf, failureOf, isSuccess } from "./replies.ts";
import { taskStatus } from "./tasks.ts";

const ACTION = "LogService.CollectDiagnosticData";
const MAX_DUMP_MIB = 64;

export async function startDump(client: RedfishClient): Promise<DumpTicket> {
  const manager = await findManager(client);
  const services = await memberLinks(client, linkAt(manager?.body, "LogServices"));
  const service = await client.find(services.find((link) => lastSegment(link) === "Dump"));
  const [target, entries] = [stringAt(service, "Actions", `#${ACTION}`, "target"), linkAt(service, "Entries")];
  if (!target || !entries) throw new Unsupported("the BMC offers no dump");
  const earlier = await memberLinks(client, entries);
  const reply = await client.send({ method: "POST", link: target, body: { DiagnosticDataType: "Manager" } });
  if (!isSuccess(reply)) throw failureOf(ACTION, reply);
  const body = bodyOf(reply);
  return { entries, earlier, task: (taskStatus(body) && linkAt(body)) || "" };
}

/** The link to the dump's content, once it is there. */
export async function findDump(
  client: RedfishClient,
  { entries, earlier, task }: DumpTicket,
): Promise<string | undefined> {
  const status = taskStatus(await client.find(task || undefined));
  if (typeof status === "object") throw new Unsupported(`the BMC made no dump: ${status.failure}`);
  if (status === "running") return undefined;
  const added = (await memberLinks(client, entries)).findLast((link) => !earlier.includes(link));
  return stringAt(await client.find(added), "AdditionalDataURI");
}

export async function downloadDump(client: RedfishClient, link: string): Promise<Buffer> {
  const headers = { Accept: "application/octet-stream" };
  const reply = await client.send({ method: "GET", link, headers, downloadMib: MAX_DUMP_MIB });
  if (reply.text instanceof BmcError) throw reply.text;
  if (!reply.bytes) throw failureOf(`GET ${link}`, reply);
  return reply.bytes;
}
