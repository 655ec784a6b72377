// Every action goes the same way: fill in, see the API's dry run, confirm.
import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { actionsTaken } from "../data/api.ts";
import { NoAnswer, person } from "../data/http.ts";
import { sentence } from "../kit/text.ts";

export interface Plan {
  lines: string[];
  /** Absent when nothing would be done. Resolves to what to tell the person. */
  carryOut?(requestId: string): Promise<string>;
}

export interface Action {
  /** On the button that confirms. */
  verb: string;
  title: string;
  consequence: string;
  isDisruptive?: boolean;
  /** What must be typed, for what cannot be undone. */
  nameToType?: string;
  fields?: ComponentChildren;
  /** Changes nothing. It is asked again whenever a field changes. */
  plan(form: FormData): Promise<Plan>;
}

const current = signal<Action | undefined>();
const notice = signal("");
const NOTICE_MS = 8000;
const TYPING_MS = 200;

/** Unlike `randomUUID`, this also works on a page that is served in plaintext. */
const newRequestId = (): string => `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;

function forget(): void {
  current.value = undefined;
}

interface ActionButtonProps {
  action(): Action;
  label: string;
  primary?: boolean;
  /** The role without which the button is disabled. That is only a courtesy, because the API checks the role itself. */
  needs?: "operator" | "admin";
}

export function ActionButton({ action, label, primary, needs = "operator" }: ActionButtonProps): VNode {
  const isAllowed = person.value?.role === "admin" || person.value?.role === needs;
  const open = (): void => {
    current.value = action();
  };
  return (
    <button
      type="button"
      class={primary ? "primary" : ""}
      disabled={!isAllowed}
      title={isAllowed ? undefined : `This needs the role ${needs}`}
      onClick={open}
    >
      {label}
    </button>
  );
}

function Dialog({ action }: { action: Action }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useRef<HTMLFormElement>(null);
  const [edits, setEdits] = useState(0);
  const [answer, setAnswer] = useState<{ edits: number; plan?: Plan; error?: string }>();
  const [isSending, setSending] = useState(false);
  const [typed, setTyped] = useState("");
  // One id for the whole dialog, so that confirming again after a lost reply starts nothing twice, even after an edit.
  const [requestId] = useState(newRequestId);
  // A plan made before the last edit must not be confirmed.
  const carryOut = answer?.edits === edits ? answer.plan?.carryOut : undefined;

  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    let isLatest = true;
    const review = async (): Promise<void> => {
      const found = await action.plan(new FormData(form.current ?? undefined)).then(
        (plan) => ({ plan }),
        ({ message }: Error) => ({ error: message }),
      );
      if (isLatest) setAnswer({ edits, ...found });
    };
    const timer = setTimeout(review, edits === 0 ? 0 : TYPING_MS);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, [action, edits]);

  async function confirm(event: Event): Promise<void> {
    event.preventDefault();
    if (!carryOut) return;
    setSending(true);
    try {
      notice.value = await carryOut(requestId);
      dialog.current?.close();
    } catch (error) {
      const { message } = error as Error;
      const advice = `It may have been done. Pressing ${action.verb} again is safe.`;
      setAnswer({
        edits,
        ...answer,
        error: error instanceof NoAnswer ? `${message.replace(/\.?$/, ".")} ${advice}` : message,
      });
    }
    setSending(false);
    actionsTaken.value++;
  }

  const lines = answer?.plan?.lines ?? (answer ? [] : ["Asking what this would do…"]);
  return (
    <dialog ref={dialog} aria-labelledby="action-title" onClose={forget}>
      <form ref={form} onSubmit={confirm}>
        <h2 id="action-title">{action.title}</h2>
        <p>{action.consequence}</p>
        {action.fields && <fieldset onInput={() => setEdits((made) => made + 1)}>{action.fields}</fieldset>}
        <ul class="plan" aria-live="polite" aria-busy={answer?.edits !== edits}>
          {lines.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
        {answer?.error && (
          <p class="problem" role="alert">
            {sentence(answer.error)}
          </p>
        )}
        {action.nameToType && (
          <label>
            <span>
              To confirm, type <code>{action.nameToType}</code>
            </span>
            <input type="text" autocomplete="off" onInput={({ currentTarget }) => setTyped(currentTarget.value)} />
          </label>
        )}
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button
            type="submit"
            class={action.isDisruptive ? "danger" : "primary"}
            disabled={!carryOut || isSending || typed.trim() !== (action.nameToType?.trim() ?? "")}
          >
            {action.verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** The open dialog, if there is one, and what the last one came to. */
export function Actions(): VNode {
  useEffect(() => {
    const timer = setTimeout(() => {
      notice.value = "";
    }, NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice.value]);
  // When a session ends, whoever logs in next must not find its question open.
  useEffect(() => forget, []);
  return (
    <>
      {current.value && <Dialog action={current.value} />}
      <output class="notice">{notice.value}</output>
    </>
  );
}
