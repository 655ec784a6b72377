import { signal } from "@preact/signals";
import type { Person } from "../../src/contract.ts";
import { ask, person } from "./http.ts";

export const hasLogins = signal(true);

export async function checkSession(): Promise<void> {
  const session = await ask<{ person?: Person; hasLogins: boolean }>("session").catch(() => undefined);
  if (!session) return;
  hasLogins.value = session.hasLogins;
  if (JSON.stringify(session.person) !== JSON.stringify(person.peek())) person.value = session.person;
}

export async function logIn(name: string, password: string): Promise<void> {
  person.value = (await ask<{ person: Person }>("login", { name, password })).person;
}

export async function logOut(): Promise<void> {
  await ask("logout", {});
  person.value = undefined;
}

/** The demo's link has a login in its fragment. That is taken out of the address bar first. */
async function logInByLink(): Promise<void> {
  const { name, password } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!name || !password) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (!person.value) await logIn(name, password).catch(() => {});
}

export async function startSession(): Promise<void> {
  await checkSession();
  await logInByLink();
  addEventListener("hashchange", logInByLink);
}
