import type { VNode } from "preact";
import { isLoaded, site } from "../data/live.ts";
import { href, param } from "../data/route.ts";
import { matcher } from "../data/site.ts";
import { paged } from "../kit/pager.tsx";
import { Age, Badge, Card, Empty, Heading, mono, rackLink, StateName, switchLink, Table } from "../kit/parts.tsx";
import { count, figure, sentence } from "../kit/text.ts";
import { StatusFilter } from "./site.tsx";

const RACKS_SHOWN = 24;

export function SwitchesView(): VNode {
  if (!isLoaded.value) return <Empty>Reading the site…</Empty>;
  const [query = "", status, cause, rack] = ["q", "status", "cause", "rack"].map(param);
  const matches = matcher(query);
  const tiles = [...site.value.tiles.values()].filter(({ id }) => !rack || id === "");
  const racks = tiles
    .flatMap((tile) => tile.rack ?? [])
    .filter((one) => (cause ? one.trouble?.key === cause : query.trim()) && matches(one));
  const found = tiles
    .flatMap(({ switches }) => switches)
    .filter((one) => (!status || one.status === status) && (!cause || one.trouble?.key === cause) && matches(one));
  const { rows, pager } = paged(found);
  const narrowing = [query.trim() && `matching “${query.trim()}”`, status, rack && "in no rack"]
    .filter(Boolean)
    .join(", ");
  const shared = (found[0] ?? racks[0])?.trouble;
  const shownRacks = cause ? racks : racks.slice(0, RACKS_SHOWN);
  return (
    <>
      <Heading title="Switches" beside={<span class="quiet">{narrowing}</span>}>
        {(narrowing || cause) && <a href="/switches">Show all</a>}
      </Heading>
      {cause ? (
        <section class="explained bad">
          <p class="flag">Needs a person</p>
          <p class="summary">{sentence(shared?.title ?? "nothing has this cause any more")}</p>
          <p>{shared?.advice}</p>
        </section>
      ) : (
        <StatusFilter />
      )}
      {racks.length > 0 && (
        <Card title={count(racks.length, "rack")}>
          <p class="results chips">
            {shownRacks.map(({ id, name }) => (
              <a key={id} class="tag" href={href("/rack", { id })}>
                {name}
              </a>
            ))}
            {racks.length > shownRacks.length && (
              <span class="quiet">and {figure(racks.length - shownRacks.length)} more</span>
            )}
          </p>
        </Card>
      )}
      <Card title={count(found.length, "switch")} aside={pager}>
        <div class="results">
          <Table
            rows={rows}
            keyOf={({ id }) => id}
            empty="No switch matches."
            columns={{
              Name: ({ id, name }) => switchLink(id, name),
              Status: (one) => <Badge status={one.status} />,
              State: ({ state, trouble }) => (
                <>
                  <StateName label={state} />
                  {trouble && <small class="bad">{sentence(trouble.summary)}</small>}
                </>
              ),
              Power: ({ power }) => power && sentence(power),
              For: ({ since }) => <Age of={since} />,
              Rack: (one) => rackLink(one.rack),
              Slot: ({ slot }) => slot,
              Serial: ({ serial }) => mono(serial),
              "BMC MAC": ({ macs }) => mono(macs[0]),
            }}
          />
        </div>
      </Card>
    </>
  );
}
