import { call } from "../data/api.ts";
import type { Action } from "./dialog.tsx";

export function abandon(id: string, title: string): Action {
  // Asked once, so that typing the reason does not swap the job for a later one.
  let planned: ReturnType<typeof call<"abandonOperation">> | undefined;
  return {
    verb: "Abandon",
    title,
    consequence:
      "The operation fails, and its switch is free for other work. Nothing is stopped on the switch, so a flash may still be running.",
    isDisruptive: true,
    fields: (
      <label>
        Reason, for the audit record
        <input type="text" name="reason" required maxLength={256} autocomplete="off" />
      </label>
    ),
    async plan(form) {
      const reason = String(form.get("reason")).trim();
      planned ??= call("abandonOperation", { id, dryRun: true });
      const { jobs } = await planned;
      const expected = { jobIds: jobs.map((job) => job.id) };
      const carryOut = () =>
        call("abandonOperation", { id, reason, expected }).then(() => "The operation is abandoned.");
      return {
        lines: jobs.map(({ description }) => `To be given up: ${description}`),
        carryOut: reason ? carryOut : undefined,
      };
    },
  };
}
