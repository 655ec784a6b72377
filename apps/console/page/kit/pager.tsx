import type { VNode } from "preact";
import { hrefWith, param } from "../data/route.ts";
import { figure } from "./text.ts";

const PAGE_SIZE = 100;

/** The page of `all` that the URL names, and the links to its neighbours. */
export function paged<Row>(all: readonly Row[]): { rows: Row[]; pager: VNode | null } {
  const last = Math.max(1, Math.ceil(all.length / PAGE_SIZE));
  const page = Math.min(last, Math.max(1, Math.floor(Number(param("page"))) || 1));
  const from = (page - 1) * PAGE_SIZE;
  const rows = all.slice(from, from + PAGE_SIZE);
  const pager = last > 1 && (
    <nav class="pager" aria-label="Pages">
      <span class="quiet">
        {figure(from + 1)}–{figure(from + rows.length)} of {figure(all.length)}
      </span>
      <span class="segments">
        {page > 1 && <a href={hrefWith({ page: String(page - 1) })}>Previous</a>}
        {page < last && <a href={hrefWith({ page: String(page + 1) })}>Next</a>}
      </span>
    </nav>
  );
  return { rows, pager: pager || null };
}
