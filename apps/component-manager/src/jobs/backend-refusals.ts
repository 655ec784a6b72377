// Notes which switches wait because the backend does not take their calls, so that attention can say so (X37).
import type { ProblemCode } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";
import { noteRefusals, type Queryable } from "@signalbox/store";
import type { Logger } from "pino";

/** Never rejects. */
export type NoteRefused = (
  calls: readonly { bmcMac: string }[],
  code: Extract<ProblemCode, "backendUnreachable" | "rejected">,
) => Promise<void>;

function backendAddress({ component_manager: manager, rms }: Settings): string {
  const urls = { rms: rms?.api_url, nsm: manager?.nsm?.url, mock: undefined };
  const url = manager && urls[manager.nv_switch_backend];
  return url ? new URL(url).host : "";
}

export function refusalNotes(db: Queryable, log: Logger, settings: Settings): NoteRefused {
  const address = backendAddress(settings);
  return (calls, code) =>
    noteRefusals(
      db,
      calls.map(({ bmcMac }) => bmcMac),
      code,
      address,
    ).catch((err: unknown) => log.warn({ err }, "cannot note that the backend refused a call"));
}
