import { CliError } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { type RequestOptions, reportRequests } from "../kit/requests.ts";
import { NO_MATCH, narrowFilterOf } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";

export async function resume(session: Session<SelectionOptions & RequestOptions>): Promise<void> {
  const { options } = session;
  const filter = narrowFilterOf(session, { offersAll: true });
  const client = await session.api();
  const { results } = await client.switches.resumeSwitches({ filter, dryRun: options.dryRun ?? false });
  if (results.length === 0) {
    // A filter that matches nothing, such as a misspelt rack, must not be reported as having no failed switch.
    const { switches } = await client.switches.listSwitches({ filter, pageSize: 1, pageToken: "" });
    if (switches.length === 0 && !options.all) throw new CliError(NO_MATCH);
    note("None of these switches is stuck.");
  }
  await reportRequests(client, options, results);
}
