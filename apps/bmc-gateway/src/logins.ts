// Which logins a BMC may have, and how the vault follows a change of its password (guarantee I).
//
// The new login is stored as pending before the BMC hears of it, and becomes the BMC's login only once it has worked.
// Wherever a change is cut short, one of the two works. The next call to that BMC, whatever it is for, finds out which.
import type { Vault } from "@signalbox/bus";
import { bmcLoginPath, isSecretOf, pendingBmcLoginPath } from "@signalbox/model";
import type { Bmc, Login } from "@signalbox/proto/internal";
import { BmcError } from "./failure.ts";

export interface Candidate {
  kind: "stored" | "pending" | "guess";
  login: Login;
}

export async function storedLogin(vault: Vault, { mac, loginPaths }: Bmc): Promise<{ path: string; login: Login }> {
  const paths = loginPaths.filter(Boolean);
  // The caller chooses the address too, so it could otherwise have any secret that the gateway reads sent to itself.
  const foreign = paths.find((path) => !isSecretOf(["bmcLogin", "importedBmcLogin", "unlabelledImport"], path, mac));
  if (foreign) throw new Error(`${foreign} is not a login of the BMC ${mac}`);
  for (const path of paths) {
    const login = await vault.read(path);
    if (login) return { path, login };
  }
  throw new BmcError("NO_LOGIN", `the vault holds no login for the BMC at ${paths.join(" or ") || "any path"}`);
}

/** The likeliest first. Each is read only when it is asked for, so a login that works costs no second read. */
export async function* candidates(
  vault: Vault,
  mac: string,
  { stored, isChanging, guess }: { stored: Login; isChanging: boolean; guess: string | undefined },
): AsyncGenerator<Candidate> {
  if (!isChanging) yield { kind: "stored", login: stored };
  const pending = await vault.read(pendingBmcLoginPath(mac));
  if (pending) yield { kind: "pending", login: pending };
  if (isChanging) yield { kind: "stored", login: stored };
  if (guess) yield { kind: "guess", login: { username: stored.username, password: guess } };
}

/**
 * A pending login stays while the stored one works, since a BMC that was slow may yet carry the change out. `stored` is
 * what the call began with. A call that has outlived its lease must not undo what a later change has put in the vault.
 */
export async function keepLogin(vault: Vault, mac: string, { kind, login }: Candidate, stored: Login): Promise<void> {
  if (kind === "stored") return;
  const [now, pending] = await Promise.all([vault.read(bmcLoginPath(mac)), vault.read(pendingBmcLoginPath(mac))]);
  if (now && ![stored.password, login.password].includes(now.password))
    throw new Error(`another login of the BMC ${mac} has been stored meanwhile`);
  await vault.write(bmcLoginPath(mac), login);
  if (pending?.password === login.password) await vault.delete(pendingBmcLoginPath(mac));
}
