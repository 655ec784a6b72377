import { FAMILY_NAMES, type PasswordFamily } from "@signalbox/model";
import type { PasswordStatus, RotatePasswordResponse, SwitchFilter } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { SelectionOptions, WaitingOptions } from "../kit/options.ts";
import { note, print, printJson } from "../kit/output.ts";
import { confirm, readSecret } from "../kit/prompt.ts";
import { plannedFirst } from "../kit/repeating.ts";
import { narrowFilterOf, switchesPhrase } from "../kit/selection.ts";
import type { Run } from "../kit/session.ts";
import { count } from "../kit/text.ts";
import { passwordTable } from "./describe.ts";
import { awaitRotation, printStatus } from "./status.ts";

interface RotateOptions extends WaitingOptions {
  fromFile?: string;
  perSwitch?: boolean;
  reason?: string;
  dryRun?: boolean;
}

/** What an operator might not expect of this version. */
function caveats({ version, adopted, enabled, retained }: RotatePasswordResponse): string[] {
  return [
    adopted &&
      `The vault already had version ${version}, from NICo or from a request that was cut short, so that password is adopted. If it may have leaked, rotate once more.`,
    !enabled &&
      `bmc_rotation_enabled is false, so no BMC in service changes its password. Set it in the site file and restart the site, or use "${PROGRAM} credential force bmc".`,
    retained > 0 &&
      `${count(retained, "BMC")} with bmc_retain_credentials in the inventory will be left out unless forced.`,
  ].filter((line) => line !== false);
}

export function rotate(family: PasswordFamily): Run<RotateOptions> {
  return async ({ options, api }) => {
    const { fromFile, perSwitch, reason = "", json } = options;
    const client = await api();
    const password =
      fromFile === undefined ? undefined : await readSecret(`new ${FAMILY_NAMES[family]} password`, fromFile);
    const request = { family, password, perSwitch, reason, requestId: "" };
    const what = (plan: RotatePasswordResponse): string => {
      const shared = plan.adopted ? "the vault's password" : password ? "your password" : "one generated password";
      const kind = plan.perSwitch ? "a generated password each" : shared;
      return `${FAMILY_NAMES[family]} version ${plan.version} for ${count(plan.switches, "switch")}, with ${kind}`;
    };

    const plan = await plannedFirst(options, () => client.rotation.rotatePassword({ ...request, dryRun: true }));
    if (plan) {
      note(caveats(plan));
      if (options.dryRun) return json ? printJson(plan) : print(`This would publish ${what(plan)}.`);
      await confirm(options, `publish ${what(plan)}`);
    }
    const result = await client.rotation.rotatePassword({ ...request, dryRun: false, expectedVersion: plan?.version });
    if (!json) print(`Published ${what(result)}.`);
    if (!plan) note(caveats(result));
    if (!options.wait)
      return json ? printJson(result) : note(`To follow it: ${PROGRAM} credential status --family ${family}`);
    const families = await awaitRotation(client, { family }, options.timeout);
    await printStatus(client, { family }, families, { json, extra: result });
  };
}

interface ForceOptions extends SelectionOptions, WaitingOptions {
  clear?: boolean;
  dryRun?: boolean;
}

export function force(family: PasswordFamily): Run<ForceOptions> {
  return async (session) => {
    const { options } = session;
    const { clear = false, dryRun = false, json } = options;
    const client = await session.api();
    async function request(filter: SwitchFilter, isDry: boolean): Promise<PasswordStatus[]> {
      const { passwords } = await client.rotation.forceRotation({ family, filter, clear, dryRun: isDry });
      if (passwords.length === 0) throw new CliError("no managed switch matches");
      return passwords;
    }

    const wanted = narrowFilterOf(session);
    const planned = await request(wanted, true);
    if (dryRun) return json ? printJson(planned) : print(passwordTable(planned));
    const names = switchesPhrase(planned.map(({ switchName }) => switchName));
    if (!clear) await confirm(options, `rotate or verify the ${FAMILY_NAMES[family]} password of ${names}`);
    const filter = narrowFilterOf({ args: planned.map(({ switchId }) => switchId), options: {} });
    const passwords = await request(filter, false);
    if (!options.wait) return json ? printJson(passwords) : print(passwordTable(passwords));
    const families = await awaitRotation(client, { family, filter }, options.timeout);
    await printStatus(client, { family, filter }, families, { json, all: true });
  };
}
