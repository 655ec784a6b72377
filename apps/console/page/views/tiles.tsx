import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { href } from "../data/route.ts";
import { rackWord, type Tile } from "../data/site.ts";
import { Mark, StateName, WordBadge } from "../kit/parts.tsx";
import { figure, topState } from "../kit/text.ts";

export type Size = "large" | "medium" | "small";

/** More than any rack holds. Only the tile of switches without a rack can have more. */
const MAX_CELLS = 36;

const nameOf = ({ id, rack }: Tile): string => rack?.name ?? (id || "No rack");
const hrefOf = ({ id }: Tile): string => (id ? href("/rack", { id }) : href("/switches", { rack: "none" }));
const isTroubled = ({ rack, switches }: Tile): boolean => !!rack?.trouble || switches.some(({ trouble }) => trouble);

function describe(tile: Tile): string {
  const statuses = [...Map.groupBy(tile.switches, ({ status }) => status)];
  const tally = statuses.map(([status, those]) => `${figure(those.length)} ${status}`).join(", ");
  return `${nameOf(tile)}: ${tally}${tile.rack?.paused ? ". The rack is paused" : ""}${isTroubled(tile) ? ". Needs a person" : ""}`;
}

const Alert = (): VNode => (
  <b class="alert" title="Needs a person">
    !
  </b>
);

function LargeTile({ tile }: { tile: Tile }): VNode {
  return (
    <div class={`tile ${isTroubled(tile) ? "troubled" : ""}`}>
      <header>
        <a href={hrefOf(tile)}>{nameOf(tile)}</a>
        {tile.id && <WordBadge word={rackWord(tile)} />}
      </header>
      {tile.switches.slice(0, MAX_CELLS).map(({ id, name, status, state, primary, trouble, slot, serial, macs }) => (
        <a key={id} class="tray" href={href("/switch", { id })} title={`${status}: ${state}`}>
          <Mark status={status} />
          <span class="name">{name}</span>
          {primary && <span class="pill">primary</span>}
          {trouble && <Alert />}
          <span class="identity quiet">
            <span>{slot !== undefined && `Slot ${slot}`}</span>
            <code>{serial}</code>
            <code>{macs[0]}</code>
          </span>
          <span class="state quiet">
            {status === "Paused" || status === "Off" ? status : <StateName label={topState(state)} />}
          </span>
        </a>
      ))}
    </div>
  );
}

function smallTile(tile: Tile, size: Size, isTabStop: boolean): VNode {
  // Most of a map is full racks in good order. Each is one patterned box, which is far cheaper to lay out than nine.
  const isPlain =
    size === "small" && tile.switches.length === 9 && tile.switches.every(({ status }) => status === "Running");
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
      {size === "medium" && (
        <span class="title">
          <span class="name">{nameOf(tile)}</span>
          {tile.rack?.paused && <Mark status="Paused" />}
          {isTroubled(tile) && <Alert />}
        </span>
      )}
      <span class={isPlain ? "cells plain" : "cells"}>
        {!isPlain && tile.switches.slice(0, MAX_CELLS).map(({ id, status }) => <i key={id} class={`mark ${status}`} />)}
      </span>
    </a>
  );
}

/** Preact skips a node that it has drawn before, so a tile costs nothing until its rack changes. */
const drawn: Record<Size, WeakMap<Tile, VNode>> = { large: new WeakMap(), medium: new WeakMap(), small: new WeakMap() };

function draw(tile: Tile, size: Size): VNode {
  const node =
    drawn[size].get(tile) ??
    (size === "large" ? <LargeTile key={tile.id} tile={tile} /> : smallTile(tile, size, false));
  drawn[size].set(tile, node);
  return node;
}

/** Small tiles are one stop for Tab, and the arrow keys move among them. */
export function Tiles({ tiles, size }: { tiles: Tile[]; size: Size }): VNode {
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
        size !== "large" && index === tabStop ? smallTile(tile, size, true) : draw(tile, size),
      )}
    </nav>
  );
}
