import type { Rollout } from "@signalbox/proto/api";
import type { VNode } from "preact";
import { ActionButton } from "../actions/dialog.tsx";
import { cancelRollout, startRollout } from "../actions/racks.tsx";
import { type Json, usePoll } from "../data/api.ts";
import { site } from "../data/live.ts";
import { href } from "../data/route.ts";
import { paged } from "../kit/pager.tsx";
import {
  Age,
  Badge,
  Card,
  Facts,
  Heading,
  markFor,
  mono,
  Reading,
  rackLink,
  StateName,
  Table,
  WordBadge,
} from "../kit/parts.tsx";
import { clockTime, figure, sentence } from "../kit/text.ts";

const PROGRESS_ORDER = ["succeeded", "failed", "running", "skipped", "waiting"];
/** What an operator wants to see first. */
const LIST_ORDER = ["failed", "running", "waiting", "skipped", "succeeded"];

const titleOf = ({ id }: { id: string }): string => `Rollout ${id.slice(0, 8)}`;

const canBeCancelled = ({ state, phase, needsAttention }: Json<Rollout>): boolean =>
  needsAttention || (state === "running" && phase !== "cancelling" && phase !== "cancelled");

const rolloutLink = (id: string): VNode => <a href={href("/rollout", { id })}>{titleOf({ id })}</a>;

function RolloutProgress({ counts }: { counts: Record<string, number> }): VNode {
  const present = PROGRESS_ORDER.filter((state) => counts[state]);
  return (
    <div class="progress">
      <div class="bar">
        {present.map((state) => (
          <i key={state} class={markFor(state)} style={{ flexGrow: counts[state] }} />
        ))}
      </div>
      {present.map((state) => (
        <Badge key={state} status={markFor(state)}>
          {figure(counts[state] ?? 0)} {state}
        </Badge>
      ))}
    </div>
  );
}

export function RolloutTable({ rollouts, empty }: { rollouts: Json<Rollout>[]; empty: string }): VNode {
  return (
    <Table
      rows={rollouts}
      keyOf={({ id }) => id}
      empty={empty}
      columns={{
        Rollout: ({ id }) => rolloutLink(id),
        State: ({ state, phase }) => <WordBadge word={phase ?? state} />,
        Racks: ({ counts }) => <RolloutProgress counts={counts} />,
        By: ({ requester }) => <span class="whole">{requester}</span>,
        Started: ({ requestedAt }) => <Age of={requestedAt} suffix=" ago" />,
      }}
    />
  );
}

export function RolloutsView(): VNode {
  const listed = usePoll("listRollouts", {});
  return (
    <>
      <Heading title="Rollouts">
        <ActionButton label="Start a rollout…" action={startRollout} primary />
      </Heading>
      <Card title="Newest first">
        <Reading of={listed} />
        {listed.data && (
          <RolloutTable
            rollouts={listed.data.rollouts}
            empty="None yet. A rollout upgrades many racks, a few at a time."
          />
        )}
      </Card>
    </>
  );
}

export function RolloutView({ id }: { id: string }): VNode {
  const read = usePoll("getRollout", { id });
  const rollout = read.data?.rollout;
  if (!rollout) return <Reading of={read} />;
  const { rows, pager } = paged(
    rollout.racks.toSorted((a, b) => LIST_ORDER.indexOf(a.state) - LIST_ORDER.indexOf(b.state)),
  );
  return (
    <>
      <Heading
        title={titleOf(rollout)}
        trail={<a href="/rollouts">Rollouts</a>}
        beside={<WordBadge word={rollout.phase ?? rollout.state} />}
      >
        {canBeCancelled(rollout) && <ActionButton label="Cancel…" action={() => cancelRollout(id)} />}
      </Heading>
      <Reading of={read} />
      <div class="columns">
        <Card title="Racks" aside={pager}>
          <div class="padded">
            <RolloutProgress counts={rollout.counts} />
          </div>
          <Table
            rows={rows}
            keyOf={({ rackId }) => rackId}
            empty="It has no rack."
            columns={{
              Rack: ({ rackId }) => rackLink(rackId),
              State: ({ state }) => <WordBadge word={state} />,
              Detail: ({ rackId, state, message }) =>
                state === "running" ? (
                  <StateName label={site.value.tiles.get(rackId)?.rack?.state ?? ""} />
                ) : (
                  sentence(message)
                ),
            }}
          />
        </Card>
        <Card title="Details">
          <Facts
            of={{
              Result: rollout.endedAt && sentence(rollout.message),
              "Waiting for": rollout.waitingFor && sentence(rollout.waitingFor.message),
              "Asked by": rollout.requester,
              Started: rollout.requestedAt && clockTime(rollout.requestedAt),
              Ended: rollout.endedAt && clockTime(rollout.endedAt),
              "Racks at once": rollout.maxConcurrent,
              "Failure limit": rollout.maxFailures,
              Id: mono(rollout.id),
            }}
          />
        </Card>
      </div>
    </>
  );
}
