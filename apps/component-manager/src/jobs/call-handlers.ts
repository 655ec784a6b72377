// The calls that the switch and rack controllers make over the bus to change switches.
import type { BusService, Vault } from "@signalbox/bus";
import { type Action, foreignText, isSecretOf, type PasswordVersion, REQUEST_TOKENS } from "@signalbox/model";
import type { ComponentServiceService, SubmitRequest } from "@signalbox/proto/internal";
import { readRotations, readRotationTargets } from "@signalbox/store";
import type { Caller } from "./admission.ts";
import { type Results, sameForAll } from "./dispatcher.ts";
import { chooseFirstPassword, isCopyOfSite, keepFirstPassword } from "./first-password.ts";
import type { Jobs } from "./jobs.ts";

/** How long a controller waits for the backend before it is told "in flight". */
const ANSWER_WITHIN_MS = 3_000;

export type CallHandlers = Pick<
  BusService<typeof ComponentServiceService>,
  "submit" | "getCall" | "chooseFirstPassword" | "keepFirstPassword" | "checkPassword" | "keepNewPassword"
>;

export function callHandlers(
  { db, backend, nodes, dispatcher, background, newPasswords }: Jobs,
  vault: Vault,
): CallHandlers {
  async function send(
    { key, switchIds, cycle, tokenPath, passwordPath, ...request }: SubmitRequest,
    isLate: () => boolean,
  ): Promise<Results> {
    const unsent = async (result: Results[string]): Promise<Results> =>
      (await dispatcher.recorded(key)) ?? sameForAll(switchIds, result);
    // A rack asks again while its jobs run, and should not cost a reading of every login each time.
    const recorded = cycle && (await dispatcher.recorded(key));
    if (recorded) return recorded;

    const action = JSON.parse(request.action) as Action;
    const unsupported = backend.cannot(action.kind);
    if (unsupported) return unsent({ outcome: "unsupported", message: unsupported });
    // The token is sent to wherever the manifest points, so a caller may not pass another secret off as one.
    if (tokenPath && !isSecretOf(["namedToken", ...REQUEST_TOKENS], tokenPath))
      return unsent({ outcome: "incomplete", message: `${foreignText(tokenPath)} is not the path of an access token` });
    const accessToken = tokenPath ? (await vault.read(tokenPath))?.password : undefined;
    if (tokenPath && !accessToken)
      return unsent({ outcome: "incomplete", message: `the vault has no access token at ${tokenPath}` });
    const targets = await nodes.targetsFor(action.kind, switchIds, cycle !== undefined, passwordPath);
    if ("outcome" in targets) return unsent(targets);
    for (const target of action.kind === "new-password" ? targets : []) {
      target.newPassword = await newPasswords.staged(target.bmcMac);
      if (!target.newPassword)
        return unsent({ outcome: "incomplete", message: "the vault has no password for the staged version" });
    }

    const caller: Caller = cycle
      ? { route: "rack", rackId: cycle.rackId, cycleId: cycle.id }
      : { route: "routed", switchId: switchIds[0] as string };
    return dispatcher.send({ key, action, caller, targets, accessToken, isLate });
  }

  return {
    async submit(request) {
      const results = await background.within(ANSWER_WITHIN_MS, (isLate) => send(request, isLate));
      return { results: results ?? sameForAll(request.switchIds, { outcome: "in_flight", message: "" }) };
    },
    getCall: async ({ key }) => ({ results: (await dispatcher.recorded(key)) ?? {} }),
    async chooseFirstPassword({ bmcMac }) {
      const [targets, rotations] = await Promise.all([readRotationTargets(db), readRotations(db, [bmcMac])]);
      const passwordPath = await chooseFirstPassword(vault, bmcMac, targets.nvos, rotations.get(bmcMac)?.nvos);
      return { passwordPath, isCopy: await isCopyOfSite(vault, bmcMac, passwordPath) };
    },
    keepFirstPassword: ({ bmcMac, passwordPath }) => keepFirstPassword(vault, bmcMac, passwordPath).then(() => ({})),
    checkPassword: newPasswords.check,
    keepNewPassword: ({ bmcMac, version }) => newPasswords.keep(bmcMac, version as PasswordVersion).then(() => ({})),
  };
}
