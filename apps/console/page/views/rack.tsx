import type { Activity, Rack } from "@signalbox/proto/api";
import type { ComponentChildren, VNode } from "preact";
import type { SwitchRow } from "../../src/contract.ts";
import { ActionButton } from "../actions/dialog.tsx";
import { pause, unpause } from "../actions/plain.tsx";
import { ACTIVITY_NAMES, configureFabric, terminate, upgrade } from "../actions/racks.tsx";
import { resume } from "../actions/switches.tsx";
import { call, type Json, usePoll } from "../data/api.ts";
import { site } from "../data/live.ts";
import { Explained } from "../kit/explanation.tsx";
import {
  Age,
  Badge,
  Card,
  Facts,
  Heading,
  labelLinks,
  Reading,
  StateName,
  switchLink,
  Table,
  WordBadge,
} from "../kit/parts.tsx";
import { sentence, topState } from "../kit/text.ts";
import { Timeline } from "../kit/timeline.tsx";
import { Operations } from "./operations.tsx";
import { RolloutTable } from "./rollouts.tsx";

function RackActions({ rack, switches }: { rack: Json<Rack>; switches: SwitchRow[] }): VNode {
  const { id: rackId, name, pause: paused } = rack;
  const stuck = switches.filter(({ trouble }) => trouble?.resumable);
  const pauseRack = () =>
    pause(name, "The rack keeps its state and starts nothing. Its switches are not paused with it.", async (reason) =>
      (await call("pauseRack", { rackId, reason, expected: {} })).inFlight.join("; "),
    );
  return (
    <>
      {stuck.length > 0 && <ActionButton label="Resume switches…" action={() => resume(stuck)} primary />}
      {paused ? (
        <ActionButton
          label="Unpause…"
          action={() => unpause(name, paused, (expected) => call("unpauseRack", { rackId, expected }))}
          primary
        />
      ) : (
        <ActionButton label="Pause…" action={pauseRack} />
      )}
      {rack.cycle?.open ? (
        <ActionButton label="Terminate…" action={() => terminate(rackId, rack.cycle?.operationId ?? "")} />
      ) : (
        !rack.retired && (
          <>
            <ActionButton label="Configure fabric…" action={() => configureFabric(rackId)} />
            <ActionButton label="Upgrade…" action={() => upgrade(rackId)} />
          </>
        )
      )}
    </>
  );
}

function Trays({ rack, switches }: { rack: Json<Rack> | undefined; switches: SwitchRow[] }): VNode {
  const members = new Map(rack?.switches.map((one) => [one.id, one]));
  const cycle = rack?.cycle;
  const progressIn =
    (activity: Activity) =>
    (row: SwitchRow): ComponentChildren => {
      const step = members.get(row.id)?.progress.find((each) => each.activity === activity);
      return (
        step && (
          <span title={step.jobId && `Job ${step.jobId}`}>
            <WordBadge word={step.status} />
            {step.status === "failed" && <small class="bad">{sentence(step.message)}</small>}
          </span>
        )
      );
    };
  const slotOf = ({ slot }: SwitchRow): number => slot ?? Number.MAX_SAFE_INTEGER;
  // The target version is NICo's prefix, followed by the manifest's `Id` if it has one.
  const version = cycle?.targetVersion.replace(/^firmware_object_json:?/, "");
  const aside = cycle && (
    <span class="quiet">
      {cycle.open ? "Cycle under way" : "Last cycle"}
      {version && `, to ${version}`}, asked <Age of={cycle.requestedAt} suffix=" ago" />
    </span>
  );
  return (
    <Card title="Trays" aside={aside}>
      <Table
        rows={switches.toSorted((a, b) => slotOf(a) - slotOf(b))}
        keyOf={({ id }) => id}
        empty="It has no switch."
        columns={{
          Slot: ({ slot }) => slot ?? <span class="quiet">–</span>,
          Switch: ({ id, name }) => (
            <>
              {switchLink(id, name)} {members.get(id)?.isPrimary && <span class="pill">primary</span>}
            </>
          ),
          Status: ({ status }) => <Badge status={status} />,
          State: ({ state, trouble }) => (
            <>
              <StateName label={state} />
              {trouble && <small class="bad">{sentence(trouble.summary)}</small>}
            </>
          ),
          Power: ({ power }) => power && sentence(power),
          For: ({ since }) => <Age of={since} />,
          ...Object.fromEntries(
            cycle?.activities.map((activity) => [ACTIVITY_NAMES[activity], progressIn(activity)]) ?? [],
          ),
        }}
      />
    </Card>
  );
}

export function RackView({ id }: { id: string }): VNode {
  const tile = site.value.tiles.get(id);
  const explained = usePoll("explainRack", { rackId: id }, tile);
  const rack = explained.data?.rack;
  const history = usePoll("getRackHistory", rack && { rackId: id }, tile?.rack);
  const rollouts = usePoll("listRollouts", { rackId: id, pageSize: 5 }).data?.rollouts;
  const switches = tile?.switches ?? [];
  if (!explained.data && !tile) return <Reading of={explained} />;
  const standing = rack?.retired ? "Retired" : rack?.state;
  const state = rack?.pause ? "Paused" : topState(standing ?? tile?.rack?.state ?? "Expected");
  return (
    <>
      <Heading title={rack?.name ?? id} trail={<a href="/">Site</a>} beside={<WordBadge word={state} />}>
        {rack && <RackActions rack={rack} switches={switches} />}
      </Heading>
      {explained.error && <Reading of={explained} />}
      <Explained of={explained.data?.explanation} state={standing} />
      <Trays rack={rack} switches={switches} />
      {rack && (
        <div class="columns">
          <div>
            {rollouts && (
              <Card title="Rollouts">
                <RolloutTable rollouts={rollouts} empty="This rack has been in none." />
              </Card>
            )}
            <Operations query={{ rackId: id }} trigger={tile?.rack} />
            <Timeline history={history} />
          </div>
          <Card title="Details">
            <Facts
              of={{
                State: <StateName label={standing ?? ""} />,
                Id: rack.id !== rack.name && rack.id,
                Profile: rack.profileId,
                Switches: !rack.retired && `${rack.switches.length} of ${rack.wantedSwitches}`,
                Missing: [...rack.missingSwitches, ...rack.lostSwitches].join(", "),
                Fabric: !rack.retired && (rack.fabricOutdated ? "Not configured for these switches" : "Configured"),
                Skipped: rack.cycle?.skipped.map(({ step, reason }) => `${step}: ${reason}`).join("; "),
                Description: rack.description,
                Labels: labelLinks(rack.labels),
              }}
            />
          </Card>
        </div>
      )}
    </>
  );
}
