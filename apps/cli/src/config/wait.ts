import { setTimeout as sleep } from "node:timers/promises";
import { type Client, isPassingOutage } from "@signalbox/client";
import type { ApplyResourcesResponse, Receipt, Unready } from "@signalbox/proto/api";
import { EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import { note } from "../kit/output.ts";
import { count } from "../kit/text.ts";
import { switchesText } from "./describe.ts";

const DEFAULT_TIMEOUT_MS = 10 * 60_000;
const POLL = { firstMs: 200, maxMs: 2000 };
const RECEIPTS_PER_CALL = 1000;
const MAX_CAUSES = 20;

/** One line for each cause, however many switches share it. */
function causeLines(unready: Unready[]): string[] {
  const groups = [
    ...Map.groupBy(unready, ({ kind, name, reason, message }) =>
      JSON.stringify([kind, name, reason, message]),
    ).values(),
  ];
  const lines = groups.slice(0, MAX_CAUSES).map((group) => {
    const { kind, name, reason, message } = group[0] as Unready;
    const switches = group.flatMap((one) => one.switch || []);
    const what = kind ? `${kind}/${name}` : count(group.length, "resource");
    return `${what}${switches.length > 0 ? ` of ${switchesText(switches)}` : ""}: ${reason}: ${message}`;
  });
  return groups.length > MAX_CAUSES ? [...lines, "For the rest, run: signalbox get --not-ready"] : lines;
}

/** Waits until all that was applied is Ready, or will not be without a person, and sets the exit status. */
export async function awaitReady(
  { config }: Client,
  { receipts, appliedAt }: ApplyResourcesResponse,
  timeoutMs: number = DEFAULT_TIMEOUT_MS,
): Promise<void> {
  async function unreadyOf(asked: Receipt[]): Promise<Unready[]> {
    const found: Unready[] = [];
    for (let at = 0; at < asked.length; at += RECEIPTS_PER_CALL)
      found.push(
        ...(await config.listUnready({ receipts: asked.slice(at, at + RECEIPTS_PER_CALL), appliedAt })).unready,
      );
    return found;
  }

  const deadline = performance.now() + timeoutMs;
  const first = await unreadyOf(receipts);
  const held = first.filter(({ isAnnotated }) => isAnnotated).length;
  if (held > 0) note(`Not waiting for ${count(held, "resource")} with the annotation paused.`);
  let unready = first.filter(({ isAnnotated }) => !isAnnotated);
  let answeredAt = Date.now();
  for (
    let pauseMs = POLL.firstMs;
    unready.some(({ isFinal }) => !isFinal);
    pauseMs = Math.min(2 * pauseMs, POLL.maxMs)
  ) {
    const leftMs = deadline - performance.now();
    if (leftMs <= 0) break;
    await sleep(Math.min(pauseMs, leftMs));
    try {
      unready = await unreadyOf(unready.flatMap(({ receipt }) => receipt ?? []));
      answeredAt = Date.now();
    } catch (error) {
      if (!isPassingOutage(error, answeredAt)) throw error;
    }
  }

  const total = receipts.length - held;
  note([...causeLines(unready), `${total - unready.length} of ${count(total, "resource")} Ready.`]);
  if (unready.some(({ isFinal }) => !isFinal)) note("Stopped waiting. What was applied stays, and is still tried.");
  if (unready.length > 0) process.exitCode = unready.some(({ isFinal }) => isFinal) ? EXIT_FAILED : EXIT_UNFINISHED;
}
