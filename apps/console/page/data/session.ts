import { batch, effect, signal } from "@preact/signals";
import type { Person, SessionState } from "../../src/contract.ts";
import { ask, person } from "./http.ts";
import { go, path } from "./route.ts";

const CALLBACK_PATH = "/sso/callback";
/** The key under which a tab remembers its view while it is away at the identity provider. */
const VIEW_BEFORE_LOGIN = "view-before-login";
const RECHECK_MS = 2000;

/** What the login page shows. */
export const session = signal<Omit<SessionState, "person">>({ hasLogins: true });
/** Why the last attempt to log in failed. */
export const loginProblem = signal<string | undefined>();
export const hasLoggedOut = signal(false);

/** Counts logins and logouts, so that an answer which one of them has overtaken is dropped. */
let changes = 0;
let hadSession = false;

export async function checkSession(): Promise<void> {
  const before = changes;
  const answer = await ask<SessionState>("session").catch(() => undefined);
  if (!answer || changes !== before) return;
  const { person: found, ...rest } = answer;
  batch(() => {
    session.value = rest;
    // A session that has gone without a reason was logged out of in another tab.
    if (!found && (hadSession || rest.unrecordedLogout)) hasLoggedOut.value = true;
    if (JSON.stringify(found) !== JSON.stringify(person.peek())) person.value = found;
  });
}

/** Resolves to nothing if it fails, and the login page then says why. */
function attempt<Answer>(step: string, body: object): Promise<Answer | undefined> {
  loginProblem.value = undefined;
  return ask<Answer>(step, body).catch(({ message }: Error) => {
    loginProblem.value = message;
    return undefined;
  });
}

export async function logIn(name: string, password: string): Promise<void> {
  const answer = await attempt<{ person: Person }>("login", { name, password });
  if (!answer) return;
  changes++;
  person.value = answer.person;
}

export async function goToProvider(): Promise<void> {
  const answer = await attempt<{ url: string }>("sso/begin", {});
  if (!answer) return;
  sessionStorage.setItem(VIEW_BEFORE_LOGIN, location.href);
  location.assign(answer.url);
}

/** The provider's answer is taken out of the address bar first. `go` cannot leave this origin. */
async function returnFromProvider(): Promise<void> {
  const query = location.search;
  go(sessionStorage.getItem(VIEW_BEFORE_LOGIN) ?? "/", { replace: true });
  await attempt("sso/finish", { query });
}

/** Rejects if the console's server was not reached, and the session then goes on. */
export async function logOut(): Promise<void> {
  const { unrecordedLogout } = await ask<Pick<SessionState, "unrecordedLogout">>("logout", {});
  changes++;
  batch(() => {
    session.value = { ...session.value, ended: undefined, unrecordedLogout };
    hasLoggedOut.value = true;
    person.value = undefined;
  });
}

/** The demo's link has a login in its fragment. That is taken out of the address bar first. */
async function logInByLink(): Promise<void> {
  const { name, password } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!name || !password) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (!person.value) await logIn(name, password);
}

export async function startSession(): Promise<void> {
  if (path.value === CALLBACK_PATH) await returnFromProvider();
  await checkSession();
  await logInByLink();
  addEventListener("hashchange", logInByLink);
  // A call that is refused does not bring all that the login page says, so the server is asked when a session ends.
  effect(() => {
    if (!person.value) return;
    loginProblem.value = undefined;
    hadSession = true;
    hasLoggedOut.value = false;
    session.value = { ...session.peek(), ended: undefined };
    return () => void checkSession();
  });
  // Asking hands the logout in again, to whichever replica answers.
  setInterval(() => session.value.unrecordedLogout && checkSession(), RECHECK_MS);
}
