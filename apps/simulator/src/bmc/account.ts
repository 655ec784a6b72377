import { randomUUID } from "node:crypto";
import type { Login } from "../login.ts";

const FACTORY_LOCKOUT = { AccountLockoutThreshold: 10, AccountLockoutDuration: 600 };
export const SESSION_TIMEOUT_SECONDS = 1800;

export interface Session {
  id: string;
  token: string;
  usedAt: number;
}

/** A BMC's one account, with its sessions and its lockout. */
export class BmcAccount {
  readonly username: string;
  password: string;
  passwordChangeRequired = false;
  failedLogins = 0;
  lockouts = 0;
  /** Those that were made over Redfish. */
  passwordChanges = 0;
  /** A threshold of 0 means that it never locks. The duration is in seconds. */
  lockout = { ...FACTORY_LOCKOUT };
  readonly #formerPasswords = new Set<string>();
  readonly #factoryPassword: string;
  readonly #sessionsByToken = new Map<string, Session>();
  #failuresInARow = 0;
  #lockedUntil = 0;

  constructor({ username, password }: Login) {
    this.username = username;
    this.password = password;
    this.#factoryPassword = password;
  }

  isLocked(now: number): boolean {
    return now < this.#lockedUntil;
  }

  logIn({ username, password }: Login, now: number): boolean {
    const counts = username === this.username && !this.isLocked(now);
    if (counts && password === this.password) {
      this.#failuresInARow = 0;
      return true;
    }
    this.failedLogins++;
    if (counts && ++this.#failuresInARow === this.lockout.AccountLockoutThreshold) {
      this.#failuresInARow = 0;
      this.lockouts++;
      this.#lockedUntil = now + this.lockout.AccountLockoutDuration * 1000;
    }
    return false;
  }

  startSession(now: number): Session {
    const session = { id: randomUUID().slice(0, 8), token: randomUUID(), usedAt: now };
    this.#sessionsByToken.set(session.token, session);
    return session;
  }

  resumeSession(token: string, now: number): Session | undefined {
    const session = this.#sessionsByToken.get(token);
    if (!session || timedOut(session, now)) return undefined;
    session.usedAt = now;
    return session;
  }

  sessionIds(now: number): string[] {
    this.endSessions((session) => timedOut(session, now));
    return Array.from(this.#sessionsByToken.values(), (session) => session.id);
  }

  endSessions(selected: (session: Session) => boolean = () => true): void {
    for (const [token, session] of this.#sessionsByToken) if (selected(session)) this.#sessionsByToken.delete(token);
  }

  hasHad(password: string): boolean {
    return password === this.password || this.#formerPasswords.has(password);
  }

  changePassword(password: string, keep?: Session): void {
    this.#formerPasswords.add(this.password);
    this.password = password;
    this.passwordChangeRequired = false;
    this.endSessions((session) => session !== keep);
  }

  restoreFactoryLogin(): void {
    this.password = this.#factoryPassword;
    this.passwordChangeRequired = true;
    this.lockout = { ...FACTORY_LOCKOUT };
    this.#formerPasswords.clear();
    this.#failuresInARow = 0;
    this.#lockedUntil = 0;
  }
}

const timedOut = (session: Session, now: number): boolean => now - session.usedAt >= SESSION_TIMEOUT_SECONDS * 1000;
