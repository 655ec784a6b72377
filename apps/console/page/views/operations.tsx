import type { Operation } from "@signalbox/proto/api";
import type { VNode } from "preact";
import { ActionButton } from "../actions/dialog.tsx";
import { abandon } from "../actions/operations.tsx";
import { plainly } from "../actions/plain.tsx";
import { call, type Json, type RequestOf, usePoll } from "../data/api.ts";
import { hrefWith, param } from "../data/route.ts";
import { Age, Card, Heading, Reading, rackLink, switchLink, Table, WordBadge } from "../kit/parts.tsx";
import { fineDuration, sentence } from "../kit/text.ts";

const kindOf = ({ kind }: Json<Operation>): string => kind.replaceAll("-", " ");

function Result({ of }: { of: Json<Operation> }): VNode {
  const consequence = "It ends without reaching the hardware. This is refused once a call for it may have gone out.";
  const action = { verb: "Cancel the operation", title: `Cancel the ${kindOf(of)} of ${of.requester}`, consequence };
  const cancel = () => plainly(action, () => call("cancelOperation", { id: of.id }), "The operation is cancelled.");
  return (
    <div class="result">
      <span>
        <WordBadge word={of.state.replace("OPERATION_STATE_", "")} />
        <small>{sentence(of.message)}</small>
      </span>
      {of.state === "OPERATION_STATE_PENDING" && <ActionButton label="Cancel…" action={cancel} />}
      {of.state === "OPERATION_STATE_RUNNING" && (
        <ActionButton label="Abandon…" action={() => abandon(of.id, `Abandon the ${kindOf(of)} of ${of.requester}`)} />
      )}
    </div>
  );
}

interface OperationsProps {
  query: RequestOf<"listOperations">;
  trigger?: unknown;
  title?: string;
}

export function Operations({ query, trigger, title = "Operations" }: OperationsProps): VNode {
  const listed = usePoll("listOperations", { pageSize: 10, ...query }, trigger);
  const isOfOne = query.switch || query.rackId;
  const target = ({ rackId, switchId, switchName }: Json<Operation>) =>
    rackLink(rackId) ?? switchLink(switchId, switchName);
  return (
    <Card title={title} aside={isOfOne && listed.data?.nextPageToken && <span class="quiet">The newest ten</span>}>
      {(!listed.data || !isOfOne) && <Reading of={listed} />}
      {listed.data && (
        <Table
          rows={listed.data.operations}
          keyOf={({ id }) => id}
          empty="There are none."
          columns={{
            Operation: (one) => <span class="whole">{sentence(kindOf(one))}</span>,
            ...(!isOfOne && { Of: target }),
            Result: (one) => <Result of={one} />,
            By: ({ requester }) => <span class="whole">{requester}</span>,
            Asked: ({ requestedAt }) => <Age of={requestedAt} suffix=" ago" />,
            Took: ({ requestedAt = "", endedAt }) =>
              endedAt && <span class="whole">{fineDuration(Date.parse(endedAt) - Date.parse(requestedAt))}</span>,
          }}
        />
      )}
      {!isOfOne && listed.data?.nextPageToken && (
        <a class="more" href={hrefWith({ after: listed.data.nextPageToken })}>
          Older
        </a>
      )}
    </Card>
  );
}

export function OperationsView(): VNode {
  const onlyOpen = param("only") === "open";
  return (
    <>
      <Heading title="Operations">
        <nav class="segments" aria-label="Which operations">
          <a href="/operations" aria-current={onlyOpen ? undefined : "true"}>
            All
          </a>
          <a href="/operations?only=open" aria-current={onlyOpen ? "true" : undefined}>
            Open
          </a>
        </nav>
      </Heading>
      <Operations title="Newest first" query={{ onlyOpen, pageSize: 100, pageToken: param("after") }} />
    </>
  );
}
