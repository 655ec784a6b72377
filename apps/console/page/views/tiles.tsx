import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { href } from "../data/route.ts";
import type { Tile } from "../data/site.ts";
import { Mark, StateName, WordBadge } from "../kit/parts.tsx";
import { figure, topState } from "../kit/text.ts";

/** More than any rack holds. Only the tile of switches without a rack can have more. */
const MAX_CELLS = 36;

const nameOf = ({ id, rack }: Tile): string => rack?.name ?? (id || "No rack");
const hrefOf = ({ id }: Tile): string => (id ? href("/rack", { id }) : href("/switches", { rack: "none" }));
const isTroubled = ({ rack, switches }: Tile): boolean => !!rack?.trouble || switches.some(({ trouble }) => trouble);

function describe(tile: Tile): string {
  const statuses = [...Map.groupBy(tile.switches, ({ status }) => status)];
  const tally = statuses.map(([status, those]) => `${figure(those.length)} ${status}`).join(", ");
  return `${nameOf(tile)}: ${tally}${isTroubled(tile) ? ". Needs a person" : ""}`;
}

function LargeTile({ tile }: { tile: Tile }): VNode {
  return (
    <div class={`tile ${isTroubled(tile) ? "troubled" : ""}`}>
      <header>
        <a href={hrefOf(tile)}>{nameOf(tile)}</a>
        {tile.id && <WordBadge word={topState(tile.rack?.state ?? "Expected")} />}
      </header>
      {tile.switches.slice(0, MAX_CELLS).map(({ id, name, status, state, primary }) => (
        <a key={id} class="tray" href={href("/switch", { id })} title={`${status}: ${state}`}>
          <Mark status={status} />
          <span class="name">{name}</span>
          {primary && <span class="pill">primary</span>}
          <span class="quiet">{status === "Paused" ? status : <StateName label={topState(state)} />}</span>
        </a>
      ))}
    </div>
  );
}

function smallTile(tile: Tile, isTabStop: boolean): VNode {
  const description = describe(tile);
  return (
    <a
      key={tile.id}
      class={`tile ${isTroubled(tile) ? "troubled" : ""}`}
      href={hrefOf(tile)}
      title={description}
      aria-label={description}
      tabIndex={isTabStop ? 0 : -1}
    >
      <span class="name">{nameOf(tile)}</span>
      <span class="cells">
        {tile.switches.slice(0, MAX_CELLS).map(({ id, status }) => (
          <i key={id} class={`mark ${status}`} />
        ))}
      </span>
    </a>
  );
}

/** Preact skips a node that it has drawn before, so a tile costs nothing until its rack changes. */
const drawn = { large: new WeakMap<Tile, VNode>(), small: new WeakMap<Tile, VNode>() };

function draw(tile: Tile, size: keyof typeof drawn): VNode {
  const node =
    drawn[size].get(tile) ?? (size === "large" ? <LargeTile key={tile.id} tile={tile} /> : smallTile(tile, false));
  drawn[size].set(tile, node);
  return node;
}

/** Small tiles are one stop for Tab, and the arrow keys move among them. */
export function Tiles({ tiles, size }: { tiles: Tile[]; size: string }): VNode {
  const [stop, setStop] = useState(0);
  function move(event: KeyboardEvent): void {
    const grid = event.currentTarget as HTMLElement;
    const from = [...grid.children].indexOf(event.target as Element);
    const row = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const steps: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -row,
      ArrowDown: row,
      Home: -from,
      End: tiles.length - 1 - from,
    };
    const to = from + (steps[event.key] ?? Number.NaN);
    if (from < 0 || event.altKey || !tiles[to]) return;
    event.preventDefault();
    (grid.children[to] as HTMLElement).focus();
    setStop(to);
  }
  const tabStop = Math.min(stop, tiles.length - 1);
  return (
    <nav class={`tiles ${size}`} aria-label="Tiles" onKeyDown={move}>
      {tiles.map((tile, index) =>
        size === "large" ? draw(tile, size) : index === tabStop ? smallTile(tile, true) : draw(tile, "small"),
      )}
    </nav>
  );
}
