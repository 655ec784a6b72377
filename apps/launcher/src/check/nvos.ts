// One tray's NVUE: whether it answers, takes its login, is the declared tray, and is in service.
import { nvosLoginPath, type ServiceReading } from "@signalbox/model";
import {
  type Connector,
  describeSigns,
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
import { describeLogin, found, type Look, type Surroundings } from "./look.ts";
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

type Context = Pick<Surroundings, "ownerOf" | "adopts" | "canSetNvosPassword">;

function asFault(error: unknown): SwitchFault {
  if (error instanceof SwitchFault) return error;
  throw error;
}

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

function judgeLogin(target: Target, greeting: Greeting, answer: NvosAnswer | Withheld, context: Context): Look {
  const getsPassword = context.canSetNvosPassword && !context.adopts && !target.record;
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
  let look: Look;
  if (!answer) look = found("nvosNoLogin", "neither the file nor the vault has a login for NVOS");
  else if (!(answer instanceof SwitchFault)) look = judgeLogin(target, greeting, answer, context);
  else if (answer.reason !== "Untrusted") look = found("nvosUnreachable", answer.message);
  else if (greeting.isSelfSigned)
    look = found("nvosLoginNotTried", "NVOS has the factory's certificate, so it was sent no login");
  else look = found("nvosUntrusted", answer.message);

  const signs = signsOfService({ greeting, reading: answer && "reading" in answer ? answer.reading : undefined });
  const findings = [...look.findings];
  if (!target.record && !context.adopts && signs.length > 0)
    findings.push({ code: "inService", message: describeSigns(signs) });
  if (!target.record && context.adopts && signs.length === 0)
    findings.push({ code: "notInService", message: "it shows no sign of having been brought up" });
  return { ...look, findings, signs };
}

export async function lookAtNvos(target: Target, connector: Connector, surroundings: Surroundings): Promise<Look> {
  const { address, login } = target.nvos;
  if (!address) return found("noAddress", "NVOS has no address yet");
  const host = { ip: address, name: target.name };
  const greeting = await greet(connector, host).catch(asFault);
  if (greeting instanceof SwitchFault) return found("nvosUnreachable", greeting.message);
  if (!login) return judgeNvos(target, greeting, undefined, surroundings);

  // A certificate that is not trusted keeps the login back, and so must not count as a try.
  const objection = await connector.trusted(host).then((socket) => void socket.destroy(), asFault);
  const answer =
    objection ?? (await surroundings.guard({ port: "nvos", address, login }, () => logIn(connector, host, login)));
  return judgeNvos(target, greeting, answer, surroundings);
}
