import { call } from "../data/api.ts";
import type { Action } from "./dialog.tsx";

export function abandon(id: string, title: string): Action {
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
      const carryOut = () => call("abandonOperation", { id, reason }).then(() => "The operation is abandoned.");
      return { lines: [], carryOut: reason ? carryOut : undefined };
    },
  };
}
