import type { Switch } from "@signalbox/proto/api";
import type { ApiContext } from "../context.ts";
import { findSwitches, findSwitchIds } from "../storage/switches.ts";
import { type Watched, watch } from "../watch.ts";
import { switchMessage } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { criteriaOf } from "./selection.ts";

export function watchHandlers({ db, bus }: ApiContext): SwitchHandlers {
  return {
    async *watchSwitches(request, _call, ended) {
      const criteria = await criteriaOf(db, request.filter);
      const watched: Watched<Switch> = {
        kind: "switch",
        named: criteria.ids,
        perMessage: 500,
        findIds: () => findSwitchIds(db, criteria),
        read: async (ids) => (await findSwitches(db, { ...criteria, ids })).map(switchMessage),
      };
      for await (const { found, ...rest } of watch(bus, watched, ended)) yield { switches: found, ...rest };
    },
  };
}
