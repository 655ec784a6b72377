// Actions for which the API has no dry run.
import type { Action } from "./dialog.tsx";

/** For a switch or a rack. `send` resolves to what is still under way. */
export function pause(name: string, consequence: string, send: (reason: string) => Promise<string>): Action {
  return {
    verb: "Pause",
    title: `Pause ${name}`,
    consequence,
    fields: (
      <label>
        Reason, for whoever finds it paused
        <input type="text" name="reason" required maxLength={256} autocomplete="off" />
      </label>
    ),
    async plan(form) {
      const reason = String(form.get("reason")).trim();
      const carryOut = async (): Promise<string> => {
        const inFlight = await send(reason);
        return `${name} is paused.${inFlight ? ` Not stopped: ${inFlight}` : ""}`;
      };
      return { lines: [], carryOut: reason ? carryOut : undefined };
    },
  };
}

export function plainly(action: Omit<Action, "plan">, send: () => Promise<unknown>, done: string): Action {
  return { ...action, plan: async () => ({ lines: [], carryOut: () => send().then(() => done) }) };
}

export function unpause(
  name: string,
  { by, reason, id = "" }: { by: string; reason: string; id?: string },
  send: (expected: { pauseIds: string[] }) => Promise<unknown>,
): Action {
  const consequence = `It was paused by ${by}: “${reason}”. It will go on at the same step, with any request that has waited.`;
  return plainly(
    { verb: "Unpause", title: `Unpause ${name}`, consequence },
    () => send({ pauseIds: [id] }),
    `${name} is no longer paused.`,
  );
}
