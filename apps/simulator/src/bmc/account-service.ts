// What a BMC lets its caller change of the account: the password, and when it locks.
import { FaultKind } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import type { Session } from "./account.ts";
import { failure, type Reply } from "./replies.ts";
import { ACCOUNT_SERVICE, ACCOUNTS, PASSWORD_LENGTH } from "./resources.ts";

export const PATCHES = { password: "Account.Password", lockout: "AccountService" };

/** The name by which a PATCH of this path is counted, and a fault selects it. */
export function patchName(path: string): string | undefined {
  if (path === ACCOUNT_SERVICE) return PATCHES.lockout;
  return path.startsWith(`${ACCOUNTS}/`) ? PATCHES.password : undefined;
}

function isWeak(password: string): boolean {
  const kinds = [/[A-Z]/, /[a-z]/, /\d/, /[^A-Za-z\d]/].filter((kind) => kind.test(password));
  return password.length < PASSWORD_LENGTH.min || password.length > PASSWORD_LENGTH.max || kinds.length < 2;
}

const spellings = (secret: string): string[] =>
  (["utf8", "base64", "hex"] as const).map((encoding) => Buffer.from(secret).toString(encoding));

export function changePassword(
  world: World,
  tray: Tray,
  { Password }: Record<string, unknown>,
  authorization: string | undefined,
  session: Session | undefined,
): Reply {
  if (typeof Password !== "string") return failure(400, "PropertyMissing", "Password is required.", "Password");
  const fault = world.faults.strike(FaultKind.BMC_REFUSES_PASSWORD, { trays: [tray] });
  if (fault) {
    const echoes = [fault.message, ...[Password, tray.bmc.password].flatMap(spellings), authorization ?? ""];
    return failure(400, "PropertyValueIncorrect", echoes.join(" ").trim());
  }
  if (isWeak(Password) || tray.bmc.hasHad(Password)) {
    // Real BMCs echo the password too, which is what a client's redaction has to cope with.
    return failure(400, "PropertyValueFormatError", `'${Password}' is not a valid Password.`, Password, "Password");
  }
  tray.bmc.changePassword(Password, session);
  tray.bmc.passwordChanges++;
  return { status: 204 };
}

export function changeLockout({ bmc }: Tray, body: Record<string, unknown>): Reply {
  for (const [name, value] of Object.entries(body)) {
    if (!Object.hasOwn(bmc.lockout, name)) return failure(400, "PropertyNotWritable", `${name} is read-only.`, name);
    if (!Number.isInteger(value)) return failure(400, "PropertyValueTypeError", `${name} must be a number.`, name);
  }
  Object.assign(bmc.lockout, body);
  return { status: 204 };
}
