// Looks at one port of every tray, a limited number at a time.
import { randomInt } from "node:crypto";
import type { CheckCode } from "@signalbox/model";
import { found, type Look } from "./look.ts";

const AT_ONCE = 128;
/** When this many have been silent and none has answered, it is the network. */
const GIVE_UP_AFTER = 100;
/** These were not asked, and say nothing of the network. */
const UNASKED: (CheckCode | undefined)[] = ["noAddress", "leftAlone", "siteLoginRefused"];

function shuffled<Item>(items: Item[]): Item[] {
  const keyed = items.map((item) => ({ item, key: randomInt(2 ** 47) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/**
 * The order is random. So one dead hall does not pass for a dead network, and runs that are repeated with a wrong
 * password do not spend their few refusals on the same trays.
 */
export async function sweep<Target>(
  targets: Target[],
  silence: { code: CheckCode; port: string },
  lookAt: (target: Target) => Promise<Look>,
): Promise<Map<Target, Look>> {
  const looks = new Map<Target, Look>();
  const queue = shuffled(targets).values();
  let [silent, answered] = [0, 0];

  async function work(): Promise<void> {
    for (const target of queue) {
      if (silent >= GIVE_UP_AFTER && answered === 0) {
        looks.set(
          target,
          found("notTried", `${silence.port}: it was not asked, since none of the first ${GIVE_UP_AFTER} answered`),
        );
        continue;
      }
      const look = await lookAt(target);
      looks.set(target, look);
      const code = look.findings[0]?.code;
      if (code === silence.code) silent++;
      else if (!UNASKED.includes(code)) answered++;
    }
  }

  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return looks;
}
