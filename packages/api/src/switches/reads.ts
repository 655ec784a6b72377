import { attentionOf, isSwitchId, switchStateLabel, versionTime } from "@signalbox/model";
import type { Switch, SwitchServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import {
  countRacks,
  countSwitches,
  findOperations,
  findTroubledSwitches,
  readExpectedSwitchFacts,
  readVersions,
  siteTotals,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { notFound } from "../refusals.ts";
import { stepId } from "../requests/expected.ts";
import { readHistories } from "../storage/history.ts";
import { findSwitches, type SwitchView } from "../storage/switches.ts";
import { observedMessage } from "../versions/observed.ts";
import { explainMissing, explainSwitch, explainUndiscovered } from "./explain.ts";
import { switchEverKnown } from "./former.ts";
import { operationMessages, switchMessage } from "./messages.ts";
import { criteriaOf, operationTargets, switchIdOf, switchOrExpected, viewOf } from "./selection.ts";

export type SwitchHandlers = Partial<RpcHandlers<typeof SwitchServiceService>>;

function sum(tallies: { count: number }[]): number {
  return tallies.reduce((all, { count }) => all + count, 0);
}

function totalsBy<Tally extends { count: number }>(
  tallies: Tally[],
  nameOf: (tally: Tally) => string,
): Record<string, number> {
  return Object.fromEntries([...Map.groupBy(tallies, nameOf)].map(([name, group]) => [name, sum(group)]));
}

export function readHandlers({ db, settings }: ApiContext): SwitchHandlers {
  async function inFull(view: SwitchView): Promise<Switch> {
    return { ...switchMessage(view), versions: observedMessage((await readVersions(db, [view.id])).get(view.id)) };
  }

  return {
    async getSwitch(request) {
      const view = await viewOf(db, await switchIdOf(db, request.switch));
      return { switch: await inFull(view), stepId: stepId(view) };
    },

    async listSwitches(request) {
      const size = pageSize(request.pageSize);
      const afterId = readPageToken(request.pageToken, isSwitchId);
      const views = await findSwitches(db, { ...(await criteriaOf(db, request.filter)), afterId }, size + 1);
      const { page, nextPageToken } = pageOf(views, size, ({ id }) => id);
      return { switches: page.map(switchMessage), nextPageToken };
    },

    async getSwitchHistory(request) {
      const switchId = (await switchEverKnown(db, request.switch)).id ?? (await switchIdOf(db, request.switch));
      const history = (await readHistories(db, [switchId])).get(switchId);
      if (!history) throw notFound(`there has never been a switch ${switchId}`);
      const entries = history.map(({ state, version, phase, note }) => ({
        state: switchStateLabel(state),
        stateJson: JSON.stringify(state),
        version,
        phase,
        note,
        enteredAt: versionTime(version),
      }));
      return { switchId, entries };
    },

    async explainSwitch(request) {
      const found = await switchOrExpected(db, request.switch);
      const open = await findOperations(db, { targets: operationTargets(found), onlyOpen: true });
      if ("exploration" in found) {
        const [known] = await readExpectedSwitchFacts(db, [found.bmcMac]);
        return {
          explanation: settings.listen_only
            ? explainUndiscovered()
            : explainMissing(found, known && attentionOf(known.facts)),
          openOperations: await operationMessages(db, open),
        };
      }
      const openOperations = await operationMessages(db, open);
      return { switch: await inFull(found), explanation: explainSwitch(found), openOperations };
    },

    async getSiteStatus() {
      // A rack that is Ready has finished with its switches. So the racks are counted first, and "all Ready" is never
      // reported too early.
      const rackTallies = await countRacks(db);
      const [tallies, totals, troubled] = await Promise.all([
        countSwitches(db),
        siteTotals(db),
        findTroubledSwitches(db),
      ]);
      return {
        rackStates: totalsBy(
          rackTallies.filter(({ isRetired }) => !isRetired),
          ({ state }) => state.state,
        ),
        retiredRacks: sum(rackTallies.filter(({ isRetired }) => isRetired)),
        ...totals,
        sitename: settings.sitename ?? "",
        backend: settings.component_manager?.nv_switch_backend ?? "",
        switches: sum(tallies),
        states: totalsBy(tallies, ({ state }) => state.state),
        phases: totalsBy(tallies, ({ phase }) => phase),
        usable: sum(tallies.filter(({ isUsable }) => isUsable)),
        paused: sum(tallies.filter(({ isPaused }) => isPaused)),
        needsAttention: troubled.length,
      };
    },
  };
}
