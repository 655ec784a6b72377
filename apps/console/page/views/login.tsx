import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { hasLogins, logIn } from "../data/session.ts";

export function LoginView(): VNode {
  const [{ error, isBusy }, setProgress] = useState<{ error?: string; isBusy?: boolean }>({});
  const name = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = "Log in · Signalbox";
    name.current?.focus();
  }, []);
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    setProgress({ isBusy: true });
    await logIn(String(form.get("name")), String(form.get("password"))).catch(({ message }: Error) =>
      setProgress({ error: message }),
    );
  }
  return (
    <main class="login">
      <form class="card" onSubmit={submit}>
        <h1 class="brand">
          <img src="/assets/icon.svg" alt="" />
          Signalbox
        </h1>
        <label>
          Name
          <input ref={name} type="text" name="name" required autocomplete="username" autocapitalize="none" />
        </label>
        <label>
          Password
          <input type="password" name="password" required autocomplete="current-password" />
        </label>
        {error && (
          <p class="problem" role="alert">
            {error}
          </p>
        )}
        <button type="submit" class="primary" disabled={isBusy}>
          Log in
        </button>
        <p class="quiet">
          {hasLogins.value ? "For a demo, open the link that it printed. " : "Nobody can log in yet. "}
          Logins are added with <code>signalbox console add-login</code>.
        </p>
      </form>
    </main>
  );
}
