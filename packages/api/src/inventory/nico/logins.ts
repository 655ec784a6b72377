// Which login each device of an import from NICo has now. NICo's inventory holds the factory's, which it has usually changed.
import type { Vault } from "@signalbox/bus";
import {
  bmcLoginPath,
  FAMILY_NAMES,
  isDecommissioned,
  nvosLoginPath,
  PASSWORD_FAMILIES,
  type PasswordFamily,
  sitePasswordPath,
} from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import { failedPrecondition } from "../../refusals.ts";
import { withOrigin } from "../entries.ts";
import { inChunks } from "../logins.ts";
import type { SwitchFromNico } from "./messages.ts";

export interface LoginPlan {
  writes: { path: string; login: Login }[];
  warnings: string[];
}

const MANAGED_PATHS = { bmc: bmcLoginPath, nvos: nvosLoginPath };
const USUAL_USERS = { bmc: "root", nvos: "admin" };

interface Verdict {
  write?: LoginPlan["writes"][number];
  warning?: string;
}

async function judge(vault: Vault, one: SwitchFromNico, family: PasswordFamily): Promise<Verdict> {
  const { declared, rotations, state } = one;
  const [path, name] = [MANAGED_PATHS[family](declared.bmcMac), FAMILY_NAMES[family]];
  const given = declared[`${family}Login`];
  if (one.loginsAreCurrent && given) return { write: { path, login: given } };

  const version = rotations.find((record) => record.family === family)?.currentVersion ?? undefined;
  const sitePath = version === undefined ? undefined : sitePasswordPath(family, version);
  const [managed, sitePassword] = await Promise.all([vault.read(path), vault.readFirst([sitePath ?? null])]);
  const password = sitePassword?.password;
  if (managed?.password) {
    const differs = password && password !== managed.password;
    return differs
      ? { warning: `its ${name} login in the vault is not version ${version}, as NICo has it; the vault's is used` }
      : {};
  }
  if (password) return { write: { path, login: { username: given?.username ?? USUAL_USERS[family], password } } };
  // The inventory's password is known to be wrong, and trying it could lock the account.
  if (sitePath) {
    const message = `NICo has changed its ${name} password, and the vault has neither ${path} nor ${sitePath}; use NICo's Vault, or supply the logins with --logins`;
    throw withOrigin(declared, failedPrecondition("incomplete", message));
  }
  const isDoubtful = family === "bmc" && !declared.bmcRetainCredentials;
  return {
    // A switch in Error passes through no step that would copy it.
    write: state.state === "error" && given ? { path, login: given } : undefined,
    warning: isDoubtful
      ? "the vault has no login for its BMC, so the inventory's is tried, which NICo has usually changed"
      : undefined,
  };
}

/** Only reads. It refuses a switch whose password is known to be in no place that Signalbox can read. */
export async function planLogins(vault: Vault, switches: SwitchFromNico[]): Promise<LoginPlan> {
  const devices = switches.flatMap((one) =>
    isDecommissioned(one.state) ? [] : PASSWORD_FAMILIES.map((family) => ({ one, family })),
  );
  const verdicts = await inChunks(devices, async ({ one, family }) => ({ one, ...(await judge(vault, one, family)) }));
  return {
    writes: verdicts.flatMap(({ write }) => write ?? []),
    warnings: verdicts.flatMap(({ one, warning }) => (warning ? `${one.declared.origin}: ${warning}` : [])),
  };
}
