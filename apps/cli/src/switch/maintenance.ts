import { MaintenanceAction, type RequestResult, SwitchFilter } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { confirm } from "../kit/prompt.ts";
import { inNameOrder, type RequestOptions, reportRequests, resultName } from "../kit/requests.ts";
import { NO_MATCH, narrowFilterOf, switchesPhrase } from "../kit/selection.ts";
import type { Run } from "../kit/session.ts";

interface MaintenanceOptions extends SelectionOptions, RequestOptions {
  graceful?: boolean;
  direct?: boolean;
  domain?: string;
}

interface Deed {
  action: MaintenanceAction;
  /** What to ask before it. Absent when it disrupts nothing. */
  warning?: string;
  graceful?: Deed;
}

const DEEDS = {
  "power-on": { action: MaintenanceAction.POWER_ON },
  "power-off": {
    action: MaintenanceAction.POWER_OFF,
    warning: "power off",
    graceful: { action: MaintenanceAction.GRACEFUL_SHUTDOWN, warning: "shut down" },
  },
  reset: {
    action: MaintenanceAction.RESTART,
    warning: "force a restart of",
    graceful: { action: MaintenanceAction.GRACEFUL_RESTART, warning: "restart" },
  },
  "power-cycle": { action: MaintenanceAction.POWER_CYCLE, warning: "cycle the power of" },
  "renew-certificate": { action: MaintenanceAction.CERTIFICATE, warning: "renew the certificates of" },
} satisfies Record<string, Deed>;

export type MaintenanceVerb = keyof typeof DEEDS;

export function maintain(verb: MaintenanceVerb): Run<MaintenanceOptions> {
  return async (session) => {
    const { options } = session;
    const { graceful, domain, dryRun = false, direct = verb === "power-cycle" } = options;
    if (domain !== undefined && !direct) throw new CliError("--domain needs --direct");
    const forced: Deed = DEEDS[verb];
    const { action, warning } = (graceful && forced.graceful) || forced;
    const filter = narrowFilterOf(session);
    const client = await session.api();

    async function request(filter: SwitchFilter, dryRun: boolean): Promise<RequestResult[]> {
      const message = { filter, action, direct, domainName: domain, dryRun };
      const { results } = await client.switches.requestMaintenance(message);
      if (results.length === 0) throw new CliError(NO_MATCH);
      return inNameOrder(results);
    }

    if (dryRun || options.yes || !warning) return reportRequests(client, options, await request(filter, dryRun));

    const planned = await request(filter, true);
    const refused = planned.filter(({ refusal }) => refusal);
    const willing = planned.filter(({ refusal }) => !refusal);
    if (willing.length === 0) return reportRequests(client, options, refused);
    await confirm(options, `${warning} ${switchesPhrase(willing.map(resultName))}`);
    // Exactly those that were agreed to, whatever the selection matches by now.
    const agreed = SwitchFilter.fromPartial({ switches: willing.map(({ switchId }) => switchId) });
    await reportRequests(client, options, [...refused, ...(await request(agreed, false))]);
  };
}
