import type { VNode } from "preact";
import { counts, facts, isLoaded, site } from "../data/live.ts";
import { href, hrefWith, param } from "../data/route.ts";
import { rackWord } from "../data/site.ts";
import { Badge, Card, Empty, Heading, STATUSES } from "../kit/parts.tsx";
import { count, figure } from "../kit/text.ts";
import { Attention, SiteProblems } from "./attention.tsx";
import { type Size, Tiles } from "./tiles.tsx";

const SIZES = { large: "Trays", medium: "Tiles", small: "Map" };

/** Also the legend. Each count is a link that narrows the view to its switches. */
export function StatusFilter(): VNode {
  const chosen = param("status");
  return (
    <nav class="counts" aria-label="Switches by status">
      {STATUSES.map((status) => (
        <a
          key={status}
          class={counts.value.has(status) ? "" : "none"}
          href={hrefWith({ status: status === chosen ? "" : status, page: "" })}
          aria-current={status === chosen ? "true" : undefined}
        >
          <Badge status={status} />
          <b>{figure(counts.value.get(status) ?? 0)}</b>
        </a>
      ))}
    </nav>
  );
}

function Racks(): VNode {
  const all = [...site.value.tiles.values()];
  const status = param("status");
  const tiles = status ? all.filter(({ switches }) => switches.some((one) => one.status === status)) : all;
  const fitting = tiles.length <= 8 ? "large" : tiles.length <= 160 ? "medium" : "small";
  const size = Object.hasOwn(SIZES, param("size")) ? (param("size") as Size) : fitting;
  const states = Map.groupBy(
    all.filter(({ id }) => id),
    rackWord,
  );
  const byState = [...states].sort(([, a], [, b]) => b.length - a.length);
  const aside = (
    <>
      <span class="quiet grows">
        {status ? (
          <>
            {count(tiles.length, "rack")} with a switch that is {status}.{" "}
            <a href={href("/switches", { status })}>List the switches</a>
          </>
        ) : (
          byState.map(([state, those]) => `${figure(those.length)} ${state}`).join(" · ")
        )}
      </span>
      <nav class="segments" aria-label="Size of the tiles">
        {Object.entries(SIZES).map(([value, name]) => (
          <a key={value} href={hrefWith({ size: value })} aria-current={value === size ? "true" : undefined}>
            {name}
          </a>
        ))}
      </nav>
    </>
  );
  return (
    <Card title="Racks" aside={aside}>
      {all.length === 0 && (
        <Empty>
          The inventory is empty. Fill it with <code>signalbox import FILE</code>.
        </Empty>
      )}
      <Tiles tiles={tiles} size={size} />
    </Card>
  );
}

export function SiteView(): VNode {
  if (!isLoaded.value) return <Empty>Reading the site…</Empty>;
  const { switches, tiles } = site.value;
  const { name, backend } = facts.value ?? {};
  const size = `${count(switches.size, "switch")} in ${count(tiles.size - Number(tiles.has("")), "rack")}`;
  return (
    <>
      <Heading
        title={name || "Site"}
        beside={
          <span class="quiet">
            {size}
            {backend && ` · ${backend.toUpperCase()} backend`}
          </span>
        }
      />
      <SiteProblems />
      <Attention />
      <StatusFilter />
      <Racks />
    </>
  );
}
