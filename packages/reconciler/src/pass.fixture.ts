// Runs the real pass with no I/O. It imports no database driver, so a table of scenarios starts quickly.
import { runPass } from "./pass.ts";

export { stateLogic } from "./state-machine.ts";
export { runPass };

export const BACKSTOP_MS = 30_000;

/** The pass turns a handler's bug, or a move along no edge, into a retry. A test must fail on either. */
export function checked(end, scriptedError = undefined) {
  if (end.thrown !== scriptedError) throw end.thrown;
  if (end.decision.error?.startsWith("no edge")) throw new Error(end.decision.error);
  return end;
}

/**
 * Plays one pass, in which every commit holds. `replyTo` gives the reply to the call of a name: a value, or a function
 * of the request, which throws for a call that fails. `requests` has the last request of each name.
 */
export function playPass(logic, facts, replyTo = (_name) => undefined) {
  const requests = {};
  const pass = runPass(logic, facts, BACKSTOP_MS);
  let scriptedError: unknown;
  let step = pass.next();
  while (!step.done) {
    const { change, name, request } = step.value;
    if (change) {
      step = pass.next({ ...change.facts, record: { ...change.facts.record, callKey: change.callKey } });
      continue;
    }
    requests[name] = request;
    const script = replyTo(name);
    let reply: unknown;
    try {
      reply = typeof script === "function" ? script(request) : script;
    } catch (error) {
      scriptedError = error;
      step = pass.throw(error);
      continue;
    }
    step = pass.next(reply);
  }
  return { ...checked(step.value, scriptedError), requests };
}
