import { whyRmsRefuses } from "@signalbox/manifest";
import { type CallResult, inability } from "@signalbox/model";
import { redacted, secretsOf, textOf } from "../answers.ts";
import type { BackendAction, Node } from "../backend.ts";
import { batchLimit, sharedPart, timeoutsFor } from "./batches.ts";
import { bisecting } from "./bisect.ts";
import type { Link, Rms } from "./link.ts";
import { obstacle } from "./nodes.ts";
import { type BatchAction, sendBatch } from "./requests.ts";
import { readJobSubmission, readPowerSubmission, readSubmissionError } from "./submissions.ts";

/** Beyond its call, a submission has one call timeout for connecting and for splitting a batch. */
export const deadlineMs = (link: Link, action: BackendAction, nodes: number): number =>
  (timeoutsFor(action, nodes) + 1) * link.callTimeoutMs;

/** Gives a client, or the rejection that proves that nothing was sent. */
function openOrReject(link: Link, action: BackendAction, nodes: Node[]): Promise<Rms | CallResult> {
  const deadline = Date.now() + timeoutsFor(action, nodes.length) * link.callTimeoutMs;
  return link.open(deadline).catch((error: unknown) => ({ outcome: "rejected", message: textOf(error) }));
}

async function configureFabric(
  link: Link,
  action: Extract<BackendAction, { kind: "fabric" }>,
  nodes: Node[],
): Promise<CallResult> {
  const rms = nodes.map(obstacle).find(Boolean) ?? (await openOrReject(link, action, nodes));
  if ("outcome" in rms) return redacted(rms);
  try {
    const { jobId } = await rms.configureScaleUpFabricManager({
      nodes: { nodes: link.describe(nodes) },
      primarySwitchNodeId: action.primaryId,
      config: { topologyType: action.topology, extraStaticConfigs: [] },
    });
    if (!jobId) return { outcome: "unknown", message: "RMS accepted the fabric's configuration, but named no job" };
    return { outcome: "queued", message: "", jobId, batchId: jobId };
  } catch (error) {
    return redacted(readSubmissionError("fabric", error), secretsOf(nodes));
  }
}

/** One call. Rejects with its gRPC error. */
async function call(link: Link, action: BatchAction, nodes: Node[]): Promise<CallResult[]> {
  const rms = await openOrReject(link, action, nodes);
  if ("outcome" in rms) return nodes.map(() => rms);
  const reply = await sendBatch(rms, action, nodes[0] as Node, link.describe(nodes));
  const read = action.kind === "power" ? readPowerSubmission : readJobSubmission;
  return nodes.map(({ id }) => read(reply, id));
}

async function submitRackCertificate(link: Link, action: BatchAction, nodes: Node[]): Promise<CallResult[]> {
  const refusal = nodes.map(obstacle).find(Boolean);
  if (refusal) return nodes.map(() => refusal);
  return call(link, action, nodes).catch((error: unknown) => nodes.map(() => readSubmissionError(action.kind, error)));
}

/** As a rule this is one call. A caller that names switches which cannot share one gets several, one after another. */
async function submitBatches(link: Link, action: BatchAction, nodes: Node[]): Promise<CallResult[]> {
  const endsAt = performance.now() + deadlineMs(link, action, nodes.length);
  const callInTime = async (part: Node[]): Promise<CallResult[]> =>
    performance.now() + timeoutsFor(action, part.length) * link.callTimeoutMs <= endsAt
      ? call(link, action, part)
      : part.map(() => ({
          outcome: "rejected",
          message: "RMS took so long over other switches that no time was left",
        }));

  const answers = new Map<Node, CallResult | undefined>(nodes.map((node) => [node, obstacle(node)]));
  const sendable = nodes.filter((node) => !answers.get(node));
  for (const alike of Map.groupBy(sendable, (node) => sharedPart(action, node)).values()) {
    while (alike.length > 0) {
      const batch = alike.splice(0, batchLimit(action));
      const submissions = await bisecting(batch, callInTime, (error) => readSubmissionError(action.kind, error));
      for (const [index, node] of batch.entries()) answers.set(node, submissions[index]);
    }
  }
  return nodes.map((node) => answers.get(node) as CallResult);
}

export async function submit(link: Link, action: BackendAction, nodes: Node[]): Promise<CallResult[]> {
  const forAll = (submission: CallResult): CallResult[] => nodes.map(() => submission);
  if (nodes.length === 0) return [];
  if (action.kind === "bundle") return forAll({ outcome: "unsupported", message: inability("rms", action.kind) });
  if (action.kind === "fabric") return forAll(await configureFabric(link, action, nodes));
  const tooLarge = "manifest" in action && whyRmsRefuses(action.manifest);
  if (tooLarge) return forAll({ outcome: "invalid", message: tooLarge });
  const send = action.kind === "rack-certificate" ? submitRackCertificate : submitBatches;
  const secrets = secretsOf(nodes, action);
  return (await send(link, action, nodes)).map((submission) => redacted(submission, secrets));
}
