// One tray's BMC: its address, its login, and whether it is the declared tray.
import type { BmcReader, BmcResult } from "@signalbox/bmc-gateway/check";
import { bmcProblem } from "@signalbox/identity";
import { bmcLoginPath, CHECKS, type CheckCode, trayFaults, whyHeldBack } from "@signalbox/model";
import { BmcFailureKind } from "@signalbox/proto/internal";
import { bomFaults } from "@signalbox/switch-controller/checks";
import type { LoginOutcome } from "./login-guard.ts";
import { describeLogin, found, type Look, type Surroundings, trayOf } from "./look.ts";
import type { Target } from "./targets.ts";

const MAKER = "NVIDIA";

type Context = Pick<Surroundings, "ownerOf" | "hasSiteBmcPassword">;

function judgeFactoryState({ retainsPassword, record, isAdopted }: Target, { hasSiteBmcPassword }: Context): Look {
  const demand = "the BMC accepts the login, but demands a new password before it shows its serial number";
  if (retainsPassword || record || isAdopted)
    return found("bmcPasswordRetained", `${demand}, and will not be given one`);
  return { ...found(hasSiteBmcPassword ? "serialNotRead" : "bmcFactoryPassword", demand), needsPassword: "yes" };
}

export function judgeBmc(target: Target, result: BmcResult, context: Context): Look {
  if (result.$case === "failure") {
    const { kind } = result.value;
    if (kind === BmcFailureKind.PASSWORD_CHANGE_REQUIRED) return judgeFactoryState(target, context);
    if (kind === BmcFailureKind.LOGIN_REFUSED)
      return found("bmcLoginRefused", `the BMC refused ${describeLogin(target.bmc, bmcLoginPath(target.bmcMac))}`);
  }
  const problem = bmcProblem(result, target.record);
  if (problem || result.$case === "failure") {
    const { problemCode = "", problem: message = "" } = problem ?? {};
    return found(problemCode in CHECKS ? (problemCode as CheckCode) : "bmcBusy", message);
  }

  const tray = result.value;
  const record = { tray, serialNumber: tray.serialNumber };
  const compare = (
    expected: Target | null,
    allowed?: NonNullable<Target["profile"]>["rack_capabilities"]["switch"],
  ): string[] => bomFaults({ record, expected, rack: { profileId: null }, policy: { allowedHardware: () => allowed } });
  const owner = context.ownerOf(tray.serialNumber, target);
  const faults: [CheckCode, string[]][] = [
    ["wrongSerial", compare(target).map((fault) => (owner ? `${fault}; it is ${owner}'s tray` : fault))],
    ["wrongHardware", compare(null, target.profile?.rack_capabilities.switch)],
    ["trayUnwell", trayFaults(tray)],
  ];
  return {
    findings: faults.flatMap(([code, messages]) => messages.map((message) => ({ code, message }))),
    needsPassword: "no",
  };
}

function outcomeOf(result: BmcResult, isAccepted: boolean): LoginOutcome {
  if (result.$case === "failure" && result.value.kind === BmcFailureKind.LOGIN_REFUSED) return "refused";
  return isAccepted ? "accepted" : "unknown";
}

export async function lookAtBmc(target: Target, reader: BmcReader, surroundings: Surroundings): Promise<Look> {
  const { bmc, bmcMac, bmcState, record, profile } = target;
  const { address, login } = bmc;
  if (!address || !login) return found("noAddress", "its BMC has no address yet");
  if (bmcState?.isSuppressed) return found("leftAlone", "its BMC is suppressed");
  // A BMC that discovery is giving its first password has no staged version.
  if (target.heldBack.includes("bmc") || bmcState?.isChanging)
    return found("leftAlone", `the BMC was not asked: ${whyHeldBack("bmc")}`);
  // The gateway counts refusals up to the last safe one, and would not know of ours.
  if (bmcState?.refusals) return found("siteLoginRefused", "its BMC is refusing the site's login, so none was sent");

  const request = { mac: bmcMac, ip: address, loginPaths: [], serialNumber: record?.serialNumber };
  const stranger = await reader.approach(request, bmcState?.pin);
  if ("$case" in stranger) return judgeBmc(target, stranger, surroundings);
  const makers = [MAKER, profile?.rack_capabilities.switch.vendor ?? MAKER].map((maker) => maker.toLowerCase());
  const { vendor } = stranger;
  if (vendor && !makers.some((maker) => vendor.toLowerCase().includes(maker)))
    return found("wrongDevice", `the BMC at ${address} is made by ${vendor}, so it was sent no login`);

  const read = await surroundings.guard({ port: "bmc", address, login, tray: trayOf(target) }, async () => {
    const { result, isAccepted } = await stranger.read(login);
    return { result, outcome: outcomeOf(result, isAccepted) };
  });
  if (!("withheld" in read)) return judgeBmc(target, read.result, surroundings);
  return found(read.withheld === "notTried" ? "notTried" : "bmcLoginRefused", `BMC: ${read.why}`);
}
