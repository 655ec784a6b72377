// Queues a bundle for one switch. NSM lists a switch's records, so a lost answer can be settled by looking for new ones.
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import type { CallResult } from "@signalbox/model";
import { NVSwitchComponent, type QueueUpdateResult, StatusCode } from "@signalbox/proto/nsm";
import { codeOf, describeError, textOf } from "../answers.ts";
import type { BackendAction, Node } from "../backend.ts";
import { chainJob } from "./chain.ts";
import type { Link } from "./link.ts";
import { register } from "./register.ts";

type Bundle = Extract<BackendAction, { kind: "bundle" }>;

/** NSM asks the switch for each component's version before it answers. */
const QUEUE_CALL_TIMEOUTS = 4;
/** That call, two before it, three to settle it, and connecting three times. */
export const QUEUE_TIMEOUTS = QUEUE_CALL_TIMEOUTS + 8;
/** Lets NSM finish saving what it had begun, and a broken connection be noticed. */
export const SETTLE_PAUSE_MS = 1_000;

const wireComponents = ({ components }: Bundle): NVSwitchComponent[] =>
  components.map((name) => NVSwitchComponent[`NVSWITCH_COMPONENT_${name}`]);

export function readQueueResult(results: QueueUpdateResult[], uuid: string): CallResult {
  const result = results.find(({ switchUuid }) => switchUuid === uuid);
  if (result?.status === StatusCode.SUCCESS && result.updates.length > 0) {
    return chainJob(uuid, result.updates, true);
  }
  const error = result?.error ?? "";
  const message = error ? `NSM: ${error}` : "NSM's answer does not say whether the update was queued";
  if (/update already in progress|switch not found/.test(error)) return { outcome: "rejected", message };
  const isInvalid =
    result?.status === StatusCode.INVALID_ARGUMENT ||
    /invalid bundle version|not found in bundle|invalid switch UUID/.test(error);
  return { outcome: isInvalid ? "invalid" : "unknown", message };
}

export function readQueueError(error: unknown): CallResult {
  const code = codeOf(error);
  const message = describeError("NSM", error);
  if (code === status.INVALID_ARGUMENT) return { outcome: "invalid", message };
  if (code === status.UNIMPLEMENTED) return { outcome: "unsupported", message };
  const hasNoFirmware = code === status.UNAVAILABLE && textOf(error).includes("firmware manager not initialized");
  return { outcome: hasNoFirmware ? "rejected" : "unknown", message };
}

interface Attempt {
  node: Node;
  bundle: Bundle;
  uuid: string;
  /** The switch's records before the call. The two clocks differ, so ids tell new from old. */
  earlier: Set<string>;
}

/** The job that an attempt started, or "none". Undefined if a restart has wiped the evidence. */
async function findQueued(link: Link, attempt: Attempt): Promise<CallResult | "none" | undefined> {
  const { node, bundle, uuid, earlier } = attempt;
  const nsm = await link.open();
  const asked = wireComponents(bundle);
  const { updates } = await nsm.getUpdatesForSwitch({ switchUuid: uuid });
  const ours = updates.filter(
    ({ id, bundleVersion, component }) =>
      !earlier.has(id) && bundleVersion === bundle.version && (asked.length === 0 || asked.includes(component)),
  );
  if (ours.length === 0) {
    // Asked last, so that it also covers a restart just before the listing.
    const again = await register(nsm, node);
    return "uuid" in again && again.uuid === uuid && !again.isNew ? "none" : undefined;
  }
  const expected =
    asked.length ||
    (await nsm.listBundles({})).bundles.find(({ version }) => version === bundle.version)?.components.length;
  return expected ? chainJob(uuid, ours, ours.length >= expected) : undefined;
}

/** Rejects only before the update is sent. */
export async function queueBundle(link: Link, node: Node, bundle: Bundle): Promise<CallResult> {
  const before = await link.open();
  const registration = await register(before, node);
  if ("outcome" in registration) return registration;
  const { uuid } = registration;
  const earlier = new Set((await before.getUpdatesForSwitch({ switchUuid: uuid })).updates.map(({ id }) => id));

  const nsm = await link.open();
  let mayStillArrive = false;
  const answer = await nsm
    .queueUpdates(
      { switchUuids: [uuid], bundleVersion: bundle.version, components: wireComponents(bundle), targets: [] },
      { deadline: Date.now() + QUEUE_CALL_TIMEOUTS * link.callTimeoutMs },
    )
    .then(
      ({ results }) => readQueueResult(results, uuid),
      (error: unknown) => {
        // An NSM that is still waiting for the switch has saved nothing yet, and may yet do so.
        mayStillArrive = codeOf(error) === status.DEADLINE_EXCEEDED;
        return readQueueError(error);
      },
    );
  if (answer.outcome !== "unknown") return answer;

  await sleep(SETTLE_PAUSE_MS);
  const found = await findQueued(link, { node, bundle, uuid, earlier }).catch(() => undefined);
  if (found !== "none") return found ?? answer;
  return mayStillArrive ? answer : { outcome: "rejected", message: `${answer.message}; nothing was queued` };
}
