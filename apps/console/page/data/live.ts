import { batch, computed, effect, signal } from "@preact/signals";
import type { LiveUpdate, SiteFacts } from "../../src/contract.ts";
import { person } from "./http.ts";
import { checkSession } from "./session.ts";
import { applyChanges, countByStatus, EMPTY_SITE, groupTroubles } from "./site.ts";

/** The server speaks every two seconds. */
const SILENCE_MS = 10_000;
const RETRY_MS = 1000;

export const site = signal(EMPTY_SITE);
export const isLoaded = computed(() => site.value !== EMPTY_SITE);
export const counts = computed(() => countByStatus(site.value));
export const troubles = computed(() => groupTroubles(site.value));
export const facts = signal<SiteFacts | undefined>();
/** Why the data may be out of date, and when it was last known to be current. */
export const staleness = signal<{ reason: string; since: number } | undefined>();
/** The server's time, to the second. */
export const now = signal(Date.now());
export const isVisible = signal(!document.hidden);

let clockOffset = 0;
let currentAt = Date.now();

function markStale(reason: string): void {
  if (staleness.peek()?.reason !== reason) staleness.value = { reason, since: currentAt };
}

/** Returns the function that ends it. */
function connect(): () => void {
  let source: EventSource;
  let timer: ReturnType<typeof setTimeout>;
  let hasRows = false;
  const waiting: LiveUpdate[] = [];

  function after(ms: number, next: () => void): void {
    clearTimeout(timer);
    timer = setTimeout(next, ms);
  }

  function lost(): void {
    source.close();
    showWaiting();
    markStale("The connection to the console's server is lost.");
    void checkSession();
    after(RETRY_MS, open);
  }

  /** Updates are shown with the next frame. A browser that falls behind takes several in one step, and so catches up. */
  function showWaiting(): void {
    batch(() => {
      for (const { changes, problem, ...update } of waiting.splice(0)) {
        hasRows ||= changes !== undefined;
        if (changes) site.value = applyChanges(site.peek(), changes);
        if (update.site && JSON.stringify(update.site) !== JSON.stringify(facts.peek())) facts.value = update.site;
        if (problem) markStale(`The API does not answer: ${problem}`);
        else if (hasRows) {
          currentAt = update.now;
          staleness.value = undefined;
        } else if (isLoaded.peek()) markStale("The site is being read again.");
      }
    });
  }

  function open(): void {
    hasRows = false;
    source = new EventSource("/api/live");
    source.onerror = lost;
    after(SILENCE_MS, lost);
    source.onmessage = ({ data }) => {
      after(SILENCE_MS, lost);
      const update: LiveUpdate = JSON.parse(data);
      clockOffset = update.now - Date.now();
      if (waiting.push(update) === 1) requestAnimationFrame(showWaiting);
    };
  }

  open();
  return () => {
    clearTimeout(timer);
    source.close();
    waiting.length = 0;
  };
}

/** A hidden tab lets go, because a browser has only six connections for a server. */
export function followSite(): void {
  document.addEventListener("visibilitychange", () => {
    isVisible.value = !document.hidden;
  });
  setInterval(() => {
    now.value = Date.now() + clockOffset;
  }, 1000);
  effect(() => {
    if (!person.value) site.value = EMPTY_SITE;
    else if (isVisible.value) return connect();
  });
}
