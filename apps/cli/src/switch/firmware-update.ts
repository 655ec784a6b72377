import { CliError } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { readSecret } from "../kit/prompt.ts";
import { confirmAndRequest, type RequestOptions } from "../kit/requests.ts";
import type { Session } from "../kit/session.ts";
import { readManifest } from "../rack/work.ts";

const COMPONENTS = ["bmc", "cpld", "bios", "nvos"];

interface UpdateOptions extends SelectionOptions, RequestOptions {
  manifest?: string;
  bundle?: string;
  component?: string[];
  tokenFile?: string;
  force?: boolean;
  direct?: boolean;
}

export async function updateFirmware(session: Session<UpdateOptions>): Promise<void> {
  const {
    manifest: path,
    bundle,
    component: components = [],
    tokenFile,
    force,
    direct,
    overrideHolds,
  } = session.options;
  const unknown = components.find((name) => !COMPONENTS.includes(name.toLowerCase()));
  if (unknown) throw new CliError(`--component takes ${COMPONENTS.join(", ")}, not "${unknown}"`);
  const manifest = path && (await readManifest(path));
  const accessToken = tokenFile && (await readSecret("token", tokenFile));
  const warning = `flash ${components.join(", ") || "all firmware"} from ${path ?? bundle ?? "the rack profile's manifest"} on`;
  await confirmAndRequest(session, warning, (client, asked) =>
    client.switches.updateFirmware({
      ...asked,
      overrideHolds,
      manifest,
      bundle,
      components,
      force,
      accessToken,
      direct,
    }),
  );
}
