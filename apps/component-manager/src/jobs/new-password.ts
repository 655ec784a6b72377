// The component manager's part in rotating an NVOS password: all that needs the secrets themselves (W15, W20, W21).
import { ensureVersionPassword, type Vault } from "@signalbox/bus";
import {
  confirmedOf,
  NVOS_FACTORY_LOGIN,
  nvosLoginPath,
  type PasswordVersion,
  type RotationRecord,
  stagedOf,
  versionPath,
} from "@signalbox/model";
import { asFault, createRefusals, SwitchFault } from "@signalbox/nvue";
import {
  type CheckPasswordRequest,
  type CheckPasswordResponse,
  PasswordFinding as Finding,
  type Login,
} from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import { findEndpoints, readIdentities, readRotations, type SwitchRotations } from "@signalbox/store";
import type { IdentityReader, Subject } from "../identity/reader.ts";

export interface NewPasswords {
  check(request: CheckPasswordRequest): Promise<CheckPasswordResponse>;
  /** What the job is to set, as read from the vault. */
  staged(bmcMac: string): Promise<string | undefined>;
  /** It may be repeated. */
  keep(bmcMac: string, version: PasswordVersion): Promise<void>;
}

/** So that each login which an operator tries out costs the account one refusal, and not two. */
const REFUSAL_MS = 15 * 60_000;

/** The switch's own passwords of earlier versions. A try that failed may have left one that its record does not name. */
function supersededPaths(record: RotationRecord, { version }: PasswordVersion): string[] {
  const { bmcMac, currentVersion, currentPerSwitch, attempts } = record;
  const from = currentVersion === null ? 0 : currentVersion + (currentPerSwitch ? 0 : 1);
  const mayHaveAny = currentPerSwitch || attempts > 1;
  return Array.from({ length: mayHaveAny ? Math.max(0, version - from) : 0 }, (_, index) =>
    versionPath("nvos", { version: from + index, perSwitch: true }, bmcMac),
  );
}

export function createNewPasswords(
  { db, settings }: Pick<ServiceContext, "db" | "settings">,
  vault: Vault,
  reader: IdentityReader,
): NewPasswords {
  const refusals = createRefusals(REFUSAL_MS);

  async function recordOf(bmcMac: string): Promise<RotationRecord> {
    return ((await readRotations(db, [bmcMac])).get(bmcMac) as SwitchRotations).nvos;
  }

  async function passwordOf(bmcMac: string, version: PasswordVersion | null | undefined): Promise<string | undefined> {
    return (version && (await vault.read(versionPath("nvos", version, bmcMac)))?.password) || undefined;
  }

  /** The vault's entry wins. One that is missing is made from the confirmed version, or else from the inventory (W21). */
  async function storedLogin({ expected }: Subject, record: RotationRecord): Promise<Login | undefined> {
    const path = nvosLoginPath(expected.bmcMac);
    const stored = await vault.read(path);
    if (stored) return stored;
    const imported = await vault.readFirst([expected.nvosLoginPath]);
    const password = (await passwordOf(expected.bmcMac, confirmedOf(record))) ?? imported?.password;
    if (password) await vault.create(path, { username: imported?.username || NVOS_FACTORY_LOGIN.username, password });
    return vault.read(path);
  }

  function troubleWith({ identity }: Subject, { reason, message }: SwitchFault): CheckPasswordResponse {
    if (reason === "LoginRefused") return { finding: Finding.REFUSED, message };
    const isSilent = reason === "Unreachable" && identity.nvosSerial !== null;
    return { finding: isSilent ? Finding.SILENT : Finding.UNREADABLE, message };
  }

  /** Rejects with a SwitchFault unless the login works. */
  async function logIn(subject: Subject, login: Login, works: Finding): Promise<CheckPasswordResponse> {
    const verdict = await reader.askNvos(subject, login, AbortSignal.timeout(settings.signalbox.nvue.timeout));
    if (verdict.kind !== "another") return { finding: works, message: "" };
    return { finding: subject.identity.override ? Finding.UNREADABLE : Finding.ANOTHER, message: verdict.why };
  }

  return {
    async check({ bmcMac, version, isAfterJob }) {
      const endpoint = (await findEndpoints(db, [bmcMac])).get(bmcMac);
      const identity = (await readIdentities(db, [bmcMac])).get(bmcMac);
      if (!endpoint || !identity) return { finding: Finding.NO_LOGIN, message: "the switch has no expected switch" };
      const subject = { ...endpoint, identity };
      const record = await recordOf(bmcMac);
      const stored = await storedLogin(subject, record);
      if (!stored?.password)
        return { finding: Finding.NO_LOGIN, message: "neither the vault nor the inventory has its NVOS login" };
      const password = await passwordOf(bmcMac, version);
      if (version && !version.perSwitch && !password) {
        const message = `the vault has no password at ${versionPath("nvos", version, bmcMac)}`;
        return { finding: Finding.NO_VERSION, message };
      }
      if (stored.password === NVOS_FACTORY_LOGIN.password)
        return { finding: Finding.UNREADABLE, message: "NVUE does not take the factory's expired login" };

      const ask = (login: Login): Promise<CheckPasswordResponse> =>
        logIn(subject, login, login.password === password ? Finding.VERSION : Finding.STORED);
      const answer = (reply: CheckPasswordResponse | SwitchFault): CheckPasswordResponse =>
        reply instanceof SwitchFault ? troubleWith(subject, reply) : reply;
      const other = password && password !== stored.password ? { ...stored, password } : undefined;
      const first = answer(await ask((isAfterJob && other) || stored).catch(asFault));
      if (first.finding !== Finding.REFUSED || !other) return first;
      if (isAfterJob) return answer(await ask(stored).catch(asFault));
      // A job or an operator may have given the tray that password since it was refused.
      const occasion = `${bmcMac} ${record.attempts} ${record.forced && endpoint.record?.revision}`;
      return answer(await refusals.unlessRefused([occasion, other], () => ask(other)));
    },

    async staged(bmcMac) {
      const version = stagedOf(await recordOf(bmcMac));
      return version ? ensureVersionPassword(vault, "nvos", version, bmcMac) : undefined;
    },

    async keep(bmcMac, wanted) {
      const path = nvosLoginPath(bmcMac);
      const source = versionPath("nvos", wanted, bmcMac);
      const [stored, password] = await Promise.all([vault.read(path), passwordOf(bmcMac, wanted)]);
      if (!password) throw new Error(`the vault has no password at ${source}`);
      // A replica that has stalled must not put back a password that a later rotation has replaced.
      const record = await recordOf(bmcMac);
      if (Math.max(record.currentVersion ?? 0, record.stagedVersion ?? 0) > wanted.version)
        throw new Error(`the NVOS version ${wanted.version} has been superseded`);
      await vault.write(path, { username: stored?.username || NVOS_FACTORY_LOGIN.username, password });
      if ((await vault.read(path))?.password !== password) throw new Error(`${path} does not read back as written`);

      await Promise.all(supersededPaths(record, wanted).map((own) => vault.delete(own)));
    },
  };
}
