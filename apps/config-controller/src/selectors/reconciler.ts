import type { Reconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { timersOf } from "@signalbox/store";
import { matchRequests } from "@signalbox/store/site";
import { matchSwitches } from "./commit.ts";

/**
 * Its objects are the switches that wait to be matched. A plan rests on the selectors and on other switches, which no
 * revision of one switch could vouch for, so it is made inside the commit, in turn with the API's requests.
 */
export function selectorReconciler({ db, log }: ServiceContext): Reconciler<{ bmcMac: string }, never, object> {
  return {
    kind: "selection",
    timers: timersOf(db, matchRequests, matchRequests.bmcMac, matchRequests.id),
    load: async (bmcMacs) => bmcMacs.map((bmcMac) => ({ bmcMac })),
    decide: () => ({ kind: "remove" }),
    calls: {},
    async commit(changes) {
      const gaps = await matchSwitches(
        db,
        changes.map(({ facts }) => facts.bmcMac),
      );
      for (const { bmcMac, declarationId, reason, message } of gaps)
        log.warn({ bmcMac, declarationId, reason }, `a selector cannot serve a switch: ${message}`);
      return changes.map(() => "removed");
    },
  };
}
