// What the user was shown, for a request to name.
import { type Client, listOperations } from "@signalbox/client";
import { Expected, type Operation, type Pause, type UpdateReport } from "@signalbox/proto/api";
import { someOf } from "./text.ts";

export interface PauseOptions {
  reason: string;
  replace?: boolean;
}

export function digestsOf(updates: (UpdateReport | undefined)[]): string[] {
  return [...new Set(updates.flatMap((update) => update?.manifests.map(({ digest }) => digest) ?? []))];
}

export function seenPauses(...pauses: (Pause | undefined)[]): Expected {
  return Expected.create({ pauseIds: [...new Set(pauses.flatMap((pause) => pause?.id ?? []))] });
}

/** For `--expect`, or else the pause that was read just now. */
export function pauseToLift({ expect }: { expect?: string[] }, pause: Pause | undefined): Expected {
  return expect ? Expected.create({ pauseIds: expect }) : seenPauses(pause);
}

export const liftedText = ({ by, reason }: Pause): string => `Lifted the pause of ${by}: ${reason}`;

export function keptPauseText(name: string, { by, reason }: Pause): string {
  return `${name} was already paused by ${by}: ${reason}. That pause stays; --replace puts yours in its place`;
}

export async function openOperationsOn(client: Client, isMeant: (one: Operation) => boolean): Promise<Operation[]> {
  return (await Array.fromAsync(listOperations(client, { onlyOpen: true }))).filter(isMeant);
}

export function operationsPhrase(operations: Operation[]): string {
  return someOf(operations.map(({ kind, requester }) => `the ${kind} of ${requester}`));
}
