// One tray's NVUE: whether it answers, takes its login, is the declared tray, and is in service.
import { isLoginUnsettled, nvosLoginPath, type ServiceReading, whyHeldBack } from "@signalbox/model";
import {
  asFault,
  type Connector,
  type Greeting,
  greet,
  type Host,
  openClient,
  readService,
  SwitchFault,
  signsOfService,
} from "@signalbox/nvue";
import type { Login } from "@signalbox/proto/internal";
import type { LoginOutcome, Withheld } from "./login-guard.ts";
import { describeLogin, found, type Look, type Surroundings, trayOf } from "./look.ts";
import type { Target } from "./targets.ts";

const READ_MS = 30_000;
const FORBIDDEN = 403;

/** What came of the login. Without a fault, everything was read. */
export interface NvosAnswer {
  outcome: LoginOutcome;
  fault?: SwitchFault;
  serialNumber?: string;
  reading?: ServiceReading;
}

type Context = Pick<Surroundings, "ownerOf" | "canSetNvosPassword">;

async function logIn(connector: Connector, host: Host, login: Login): Promise<NvosAnswer> {
  await using client = openClient(connector, host, login, AbortSignal.timeout(READ_MS));
  let serialNumber: string | undefined;
  try {
    const given = (await client.send("GET", "/platform"))["serial-number"];
    serialNumber = typeof given === "string" ? client.clean(given).trim() : "";
    return { outcome: "accepted", serialNumber, reading: await readService(client) };
  } catch (error) {
    const fault = asFault(error);
    // NVUE answers 403 to a right password that has expired.
    if (serialNumber !== undefined || fault.status === FORBIDDEN) return { outcome: "accepted", fault, serialNumber };
    return { outcome: fault.reason === "LoginRefused" ? "refused" : "unknown", fault };
  }
}

function getsFirstPassword({ isAdopted, record, rackId }: Target, { canSetNvosPassword }: Context): boolean {
  return canSetNvosPassword && !isAdopted && !record && rackId !== null;
}

function judgeLogin(target: Target, greeting: Greeting, answer: NvosAnswer | Withheld, context: Context): Look {
  const getsPassword = getsFirstPassword(target, context);
  // A new tray refuses the password that the inventory wants it to have, until bring-up has set it (X42).
  const refused = (message: string): Look =>
    found(getsPassword && greeting.isSelfSigned ? "nvosMayBeNew" : "nvosLoginRefused", message);
  if ("withheld" in answer)
    return answer.withheld === "notTried" ? found("notTried", `NVOS: ${answer.why}`) : refused(`NVOS: ${answer.why}`);

  const { outcome, fault, serialNumber } = answer;
  if (outcome === "refused") return refused(`NVOS refused ${describeLogin(target.nvos, nvosLoginPath(target.bmcMac))}`);
  if (fault?.status === FORBIDDEN && serialNumber === undefined) {
    const message = "NVOS knows the login but allows it nothing, as it does while a password has expired";
    return { ...found(getsPassword ? "nvosFactoryPassword" : "nvosPasswordExpired", message), needsPassword: "yes" };
  }
  if (fault?.reason === "Untrusted") return found("nvosUntrusted", fault.message);
  if (fault) return found("nvosUnreachable", fault.message);
  // NVOS's serial number need not be the BMC's, so only one that is another switch's proves anything.
  const owner = context.ownerOf(serialNumber ?? "", target);
  if (owner) return found("wrongDevice", `NVOS reports the serial number ${serialNumber}, which is ${owner}'s`);
  return { findings: [], needsPassword: "no" };
}

/** `answer` is a fault where the certificate was not fit to be sent a login, and absent where there is none to send. */
export function judgeNvos(
  target: Target,
  greeting: Greeting,
  answer: NvosAnswer | Withheld | SwitchFault | undefined,
  context: Context,
): Look {
  if (!answer) {
    const mayBeNew = greeting.isSelfSigned && getsFirstPassword(target, context);
    return found(mayBeNew ? "nvosMayBeNew" : "nvosNoLogin", "neither the file nor the vault has a login for NVOS");
  }
  if (!(answer instanceof SwitchFault)) return judgeLogin(target, greeting, answer, context);
  if (answer.reason !== "Untrusted") return found("nvosUnreachable", answer.message);
  return greeting.isSelfSigned
    ? found("nvosLoginNotTried", "NVOS has the factory's certificate, so it was sent no login")
    : found("nvosUntrusted", answer.message);
}

/** The site has stopped sending this switch its login, so as not to lock the account. */
function isHeldBack({ record }: Target): boolean {
  return (
    record !== null &&
    (record.passwordOwed !== null || isLoginUnsettled(record) || record.adoption?.problem === "nvosLoginRefused")
  );
}

export async function lookAtNvos(target: Target, connector: Connector, surroundings: Surroundings): Promise<Look> {
  const { address, login } = target.nvos;
  if (!address) return found("noAddress", "NVOS has no address yet");
  if (target.heldBack.includes("nvos")) return found("leftAlone", `NVOS was not asked: ${whyHeldBack("nvos")}`);
  if (isHeldBack(target)) return found("leftAlone", "NVOS does not take the site's login, so it was not asked");
  const host = { ip: address, name: target.name };
  const greeting = await greet(connector, host).catch(asFault);
  if (greeting instanceof SwitchFault) return found("nvosUnreachable", greeting.message);

  // A certificate that is not trusted keeps the login back, and so must not count as a try.
  const answer =
    login &&
    ((await connector.trusted(host).then((socket) => void socket.destroy(), asFault)) ??
      (await surroundings.guard({ port: "nvos", address, login, tray: trayOf(target) }, () =>
        logIn(connector, host, login),
      )));
  const reading = answer && "reading" in answer ? answer.reading : undefined;
  const isOpen = !reading && signsOfService({ greeting }).length === 0;
  const servesTelemetry = isOpen && (await surroundings.servesTelemetry(address));
  const signs = signsOfService({ greeting, reading, servesTelemetry });
  return { ...judgeNvos(target, greeting, answer, surroundings), signs };
}
