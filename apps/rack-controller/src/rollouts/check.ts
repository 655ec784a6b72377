// The check that follows a wave's soak (X44).
import {
  findRolloutRacks,
  type RolloutRack,
  requestExplorations,
  requestNvosReadings,
  requestVersions,
  saveRolloutRacks,
} from "@signalbox/store";
import { describeRacks, loadHealth, loadRacks, type Pass, RACKS_PER_READ, type Rest } from "./pass.ts";
import { judgeRack, type Verdict } from "./verdict.ts";

const ASK_AGAIN_MS = 20_000;

type Judged = Verdict & { row: RolloutRack };

/** Has those racks read that are still unknown. */
async function judgeRacks({ tx, rollout, now }: Pass, rows: RolloutRack[], since: Date): Promise<Judged[]> {
  const loaded = await loadRacks(tx, rows);
  const health = await loadHealth(tx, loaded);
  const judged = rows.map((row, index) => {
    const rack = loaded.racks[index];
    const verdict: Verdict = rack
      ? judgeRack({ row, rack, read: loaded.read, health, since })
      : { kind: "bad", message: "the rack has been removed" };
    return { ...verdict, row, members: rack?.members ?? [] };
  });
  const due = judged.filter(
    ({ kind, row: { askedAt } }) =>
      kind === "unknown" && (!askedAt || askedAt < since || now.getTime() - askedAt.getTime() > ASK_AGAIN_MS),
  );
  if (due.length === 0) return judged;
  const members = due.flatMap((one) => one.members);
  const macs = members.flatMap(({ bmcMac }) => bmcMac ?? []);
  await requestExplorations(tx, macs, "firmware");
  await requestNvosReadings(tx, macs);
  await requestVersions(
    tx,
    members.map(({ id }) => id),
  );
  await saveRolloutRacks(
    tx,
    rollout.id,
    due.map(({ row }) => ({ ...row, askedAt: now })),
  );
  return judged;
}

/** Undefined once the check has ended. The racks that it found bad have then failed, and may have stopped the rollout. */
export async function checkWave(pass: Pass): Promise<Rest | undefined> {
  const { tx, rollout, settings, now } = pass;
  const { id, wave } = rollout;
  rollout.checkBeganAt ??= now;
  const since = rollout.checkBeganAt;
  const rows = await findRolloutRacks(tx, id, { state: "succeeded", wave });
  const judged: Judged[] = [];
  for (let from = 0; from < rows.length; from += RACKS_PER_READ)
    judged.push(...(await judgeRacks(pass, rows.slice(from, from + RACKS_PER_READ), since)));

  const until = new Date(since.getTime() + settings.check_timeout);
  const unknown = judged.filter(({ kind }) => kind === "unknown");
  if (unknown.length > 0 && now < until) {
    const open = describeRacks(unknown.map(({ row, message }) => ({ ...row, message })));
    return {
      wait: { code: "check", message: `the check of wave ${wave}: ${open}`, until: until.toISOString() },
      looked: rows.length,
    };
  }
  const failed = judged.flatMap(({ kind, row, message }): RolloutRack[] =>
    kind === "well" ? [] : [{ ...row, state: "failed", reason: "checkFailed", message }],
  );
  await saveRolloutRacks(tx, id, failed);
  if (failed.some(({ isAccepted }) => !isAccepted))
    rollout.stop = { code: "check", message: `stopped since wave ${wave} failed its check`, at: now.toISOString() };
  else if (failed.length < rows.length) rollout.wave++;
  Object.assign(rollout, { soakEndsAt: null, checkBeganAt: null });
  return undefined;
}
