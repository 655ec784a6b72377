import { type NodeBatchResponse, type NodeOperationResult, ReturnCode } from "@signalbox/proto/rms";
import { attempt, TrayError } from "../world.ts";
import type { Jobs, Outcome, RmsJobKind } from "./jobs.ts";
import { failed, hostOf, lockKey, type Node, stats, succeeded } from "./nodes.ts";

export interface Batch {
  kind: RmsJobKind;
  nodes: Node[];
  work(node: Node): Outcome;
  /** Admitted nodes appear either in `node_results` or in `jobs`, depending on the RPC. */
  admittedIn: "results" | "jobs";
  /** Firmware and images find out about a bad node only in its job. */
  admitsBadNodes?: boolean;
  newPassword?: string;
  onAdmitted?(node: Node): void;
}

export interface Admission {
  response: NodeBatchResponse;
  jobs: { nodeId: string; jobId: string }[];
}

/** A refusal of the whole call that is not a gRPC error. */
export const refusedInBand = (message: string): NodeBatchResponse => ({
  status: ReturnCode.FAILURE,
  message,
  nodeResults: [],
  jobId: "",
});

/** Makes a parent and a child for each node that can have one. The caller has checked that the parent has room. */
export function admit(table: Jobs, batch: Batch): Admission {
  const { kind, nodes } = batch;
  const parent = table.createParent(kind);
  const seen = new Set<string>();
  const refusal = (node: Node): string | undefined => {
    if (seen.has(lockKey(node))) return `duplicate target rack_id/node_id: ${node.rackId}/${node.id}`;
    seen.add(lockKey(node));
    const host = batch.admitsBadNodes ? undefined : attempt(() => hostOf(node));
    return host instanceof TrayError ? host.message : (table.busy(node, kind) ?? table.noRoom());
  };

  const refused: NodeOperationResult[] = [];
  const admitted: NodeOperationResult[] = [];
  const jobs: Admission["jobs"] = [];
  for (const node of nodes) {
    const reason = refusal(node);
    if (reason) {
      refused.push(failed(node, reason));
      continue;
    }
    const job = table.start(kind, [node], () => batch.work(node), parent);
    job.newPassword = batch.newPassword;
    jobs.push({ nodeId: node.id, jobId: job.id });
    admitted.push(succeeded(node));
    batch.onAdmitted?.(node);
  }
  table.sealParent(parent);

  const response = {
    status: refused.length === 0 ? ReturnCode.SUCCESS : ReturnCode.FAILURE,
    message: `${jobs.length} of ${nodes.length} nodes admitted`,
    nodeResults: batch.admittedIn === "results" ? [...refused, ...admitted] : refused,
    jobId: parent.id,
    stats: stats(nodes.length, jobs.length),
  };
  return { response, jobs };
}
