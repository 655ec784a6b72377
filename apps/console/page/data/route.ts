// Ids are in the query, because a rack's id is any text, and a path cannot hold "..".
import { computed, signal } from "@preact/signals";

const address = signal(new URL(location.href));

export const path = computed(() => address.value.pathname);
export const param = (name: string): string => address.value.searchParams.get(name) ?? "";

type Params = Record<string, string | undefined>;

export function href(to: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]));
  return query.size > 0 ? `${to}?${query}` : to;
}

/** This view, with some parameters changed. */
export function hrefWith(params: Params): string {
  return href(path.value, { ...Object.fromEntries(address.value.searchParams), ...params });
}

export function go(to: string, { replace = false } = {}): void {
  const from = address.value;
  history[replace ? "replaceState" : "pushState"](null, "", to);
  address.value = new URL(location.href);
  const hasMoved = from.pathname !== path.value || (from.searchParams.get("id") ?? "") !== param("id");
  if (hasMoved) scrollTo(0, 0);
}

export function followLinks(): void {
  addEventListener("popstate", () => {
    address.value = new URL(location.href);
  });
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    if (!link || link.hash || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.href);
  });
}
