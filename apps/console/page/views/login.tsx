import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { goToProvider, hasLoggedOut, logIn, loginProblem, session } from "../data/session.ts";

/** Why the person sees this page, if they had a session or tried to begin one. */
function Notices(): VNode {
  const { ended, unrecordedLogout } = session.value;
  const notice = ended ?? (hasLoggedOut.value && !unrecordedLogout ? "You have logged out." : undefined);
  return (
    <>
      {unrecordedLogout && (
        <p class="ending unfinished" role="status">
          <strong>Your logout is not complete.</strong> This browser is logged out, but a copy of its cookie may work
          until the API has recorded that. Keep this page open, and it will say when.
          <small>{unrecordedLogout}</small>
        </p>
      )}
      {loginProblem.value ? (
        <p class="problem" role="alert">
          {loginProblem.value}
        </p>
      ) : (
        notice && (
          <p class="ending" role="status">
            {notice}
          </p>
        )
      )}
    </>
  );
}

export function LoginView(): VNode {
  const { provider, hasLogins } = session.value;
  const [busyWith, setBusyWith] = useState<"provider" | "password">();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    document.title = "Log in · Signalbox";
    form.current?.querySelector<HTMLElement>("button, input")?.focus();
  }, []);
  async function run(way: "provider" | "password", login: Promise<void>): Promise<void> {
    setBusyWith(way);
    await login;
    setBusyWith(undefined);
  }
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    void run("password", logIn(String(fields.get("name")), String(fields.get("password"))));
  }
  return (
    <main class="login">
      <form ref={form} class="card" onSubmit={submit}>
        <h1 class="brand">
          <img src="/assets/icon.svg" alt="" />
          Signalbox
        </h1>
        <Notices />
        {provider && (
          <div class="provider">
            <button
              type="button"
              class="primary"
              disabled={busyWith === "provider"}
              onClick={() => run("provider", goToProvider())}
            >
              Log in with single sign-on
            </button>
            <small>{provider}</small>
          </div>
        )}
        {provider && hasLogins && <p class="quiet or">or with a local login</p>}
        {(hasLogins || !provider) && (
          <>
            <label>
              Name
              <input type="text" name="name" required autocomplete="username" autocapitalize="none" />
            </label>
            <label>
              Password
              <input type="password" name="password" required autocomplete="current-password" />
            </label>
            <button type="submit" class={provider ? undefined : "primary"} disabled={busyWith === "password"}>
              Log in
            </button>
          </>
        )}
        {!provider && (
          <p class="quiet">
            {hasLogins ? "For a demo, open the link that it printed. " : "Nobody can log in yet. "}
            Logins are added with <code>signalbox console add-login</code>.
          </p>
        )}
      </form>
    </main>
  );
}
