import { type Client, listOperations } from "@signalbox/client";
import type { Operation, Switch } from "@signalbox/proto/api";
import { NvSwitchComponent } from "@signalbox/proto/forge";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { SelectionOptions, WaitingOptions } from "../kit/options.ts";
import { confirm, readSecret } from "../kit/prompt.ts";
import { reportRequests } from "../kit/requests.ts";
import { narrowFilterOf, selectedSwitches, switchesPhrase } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { readManifest } from "../rack/work.ts";
import { askAbout } from "./components.ts";

const COMPONENTS = ["BMC", "CPLD", "BIOS", "NVOS"] as const;

interface UpdateOptions extends SelectionOptions, WaitingOptions {
  manifest?: string;
  bundle?: string;
  component?: string[];
  tokenFile?: string;
  force?: boolean;
  direct?: boolean;
}

function componentNamed(name: string): NvSwitchComponent {
  const known = COMPONENTS.find((each) => each === name.toUpperCase());
  if (!known) throw new CliError(`--component takes ${COMPONENTS.join(", ").toLowerCase()}, not "${name}"`);
  return NvSwitchComponent[known];
}

/** forge.Forge returns no operation ids, so each switch's newest update is looked up: its own, or its rack's. */
async function newestUpdates(client: Client, switches: Switch[], isDirect: boolean): Promise<Map<string, Operation>> {
  const wanted = new Set(switches.map(({ id }) => id));
  const byRack = Map.groupBy(isDirect ? [] : switches, ({ rackId }) => rackId);
  const covered = ({ kind, switchId, rackId }: Operation): string[] => {
    if (kind === "rack-maintenance") return byRack.get(rackId)?.map(({ id }) => id) ?? [];
    return kind === "firmware" ? [switchId] : [];
  };
  const found = new Map<string, Operation>();
  if (wanted.size === 0) return found;
  for await (const operation of listOperations(client)) {
    for (const id of covered(operation)) if (wanted.delete(id)) found.set(id, operation);
    if (wanted.size === 0) return found;
  }
  throw new CliError(
    `the update was accepted, but its operation was not found; see: ${PROGRAM} switch firmware status`,
  );
}

export async function updateFirmware(session: Session<UpdateOptions>): Promise<void> {
  const { options } = session;
  const { manifest, bundle, component = [], tokenFile, force = false } = options;
  // A rack's upgrade takes only manifests, so a bundle has to go directly to the switch.
  const isDirect = options.direct === true || bundle !== undefined;
  const filter = narrowFilterOf(session);
  const components = component.map(componentNamed);
  const targetVersion = manifest ? await readManifest(manifest) : (bundle ?? "");
  const client = await session.api();
  const switches = await selectedSwitches(client, filter);
  const plan = `flash ${component.join(", ") || "all firmware"} from ${manifest ?? bundle ?? "the rack profile's manifest"}`;
  await confirm(options, `${plan} on ${switchesPhrase(switches.map(({ name }) => name))}`);
  const accessToken = tokenFile && (await readSecret("token", tokenFile));

  const answers = await askAbout(switches, async (switchIds) => {
    const { results } = await client.forge.updateComponentFirmware({
      target: { $case: "switches", value: { switchIds, components } },
      targetVersion,
      accessToken,
      forceUpdate: force,
      bypassStateController: isDirect,
    });
    return results.map((result) => ({ result }));
  });
  const accepted = answers.filter(({ error }) => !error).map(({ record }) => record);
  const operations = await newestUpdates(client, accepted, isDirect);
  const results = answers.map(({ record: { id, name }, error }) => {
    return { switchId: id, switchName: name, operation: operations.get(id), joined: false, refusal: error, plan };
  });
  await reportRequests(client, options, results);
}
