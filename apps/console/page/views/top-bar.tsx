import { effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { person } from "../data/http.ts";
import { facts, isLoaded, staleness } from "../data/live.ts";
import { go, href, hrefWith, param, path } from "../data/route.ts";
import { logOut } from "../data/session.ts";
import { Badge } from "../kit/parts.tsx";
import { figure } from "../kit/text.ts";

const SECTIONS = [
  { name: "Site", paths: ["/", "/rack"] },
  { name: "Switches", paths: ["/switches", "/switch"] },
  { name: "Rollouts", paths: ["/rollouts", "/rollout"] },
  { name: "Operations", paths: ["/operations"] },
];

const THEMES = { "light dark": "System theme", light: "Light theme", dark: "Dark theme" };
const theme = signal(localStorage.getItem("theme") ?? "light dark");
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
  localStorage.setItem("theme", theme.value);
});

function Search(): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).closest("input, dialog")) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  function search(q: string): void {
    if (path.value === "/switches") go(hrefWith({ q, page: "" }), { replace: true });
    else go(href("/switches", { q }));
  }
  function toResults({ key }: KeyboardEvent): void {
    const first = document.querySelector<HTMLElement>("main .results a");
    if (key === "Enter") first?.click();
    if (key === "Enter") input.current?.blur();
    if (key === "ArrowDown") first?.focus();
  }
  return (
    <search>
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Name, serial, MAC, IP or label"
        spellcheck={false}
        value={param("q")}
        onInput={({ currentTarget }) => search(currentTarget.value)}
        onKeyDown={toResults}
      />
      <kbd>/</kbd>
    </search>
  );
}

function Connection(): VNode {
  if (staleness.value) return <Badge status="Maintenance">Stale</Badge>;
  return isLoaded.value ? <Badge status="Running">Live</Badge> : <Badge status="Pending">Loading</Badge>;
}

function LogOut(): VNode {
  const [problem, setProblem] = useState<string>();
  return (
    <>
      <button type="button" onClick={() => logOut().catch(({ message }: Error) => setProblem(message))}>
        Log out
      </button>
      {problem && (
        <p class="problem" role="alert">
          You are still logged in. {problem}
        </p>
      )}
    </>
  );
}

export function TopBar(): VNode {
  const open = facts.value?.openOperations ?? 0;
  return (
    <header class="top">
      <a class="brand" href="/">
        <img src="/assets/icon.svg" alt="" />
        Signalbox
      </a>
      <nav aria-label="Views">
        {SECTIONS.map(({ name, paths }) => (
          <a key={name} href={paths[0]} aria-current={paths.includes(path.value) ? "page" : undefined}>
            {name}
            {name === "Operations" && open > 0 && (
              <span class="pill" title="Open now">
                {figure(open)}
              </span>
            )}
          </a>
        ))}
      </nav>
      <Search />
      <Connection />
      <button type="button" class="person" popovertarget="account" title={person.value?.name}>
        <span class="name">{person.value?.name}</span> <span class="pill">{person.value?.role}</span>
      </button>
      <div id="account" popover="auto">
        {Object.entries(THEMES).map(([value, name]) => (
          <label key={value} class="choice">
            <input
              type="radio"
              name="theme"
              checked={theme.value === value}
              onChange={() => {
                theme.value = value;
              }}
            />
            {name}
          </label>
        ))}
        <LogOut />
      </div>
    </header>
  );
}
