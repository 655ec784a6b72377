import type { Login, VaultKey } from "@signalbox/proto/internal";

/** Something is stored at the path, but it is not a login that can be read. Other paths are not affected. */
export class Unreadable extends Error {}

/** The backend's policy forbids the path, so it is not known whether anything is stored there. */
export class Denied extends Unreadable {}

export type Stored = Login | Unreadable | undefined;

/** Where secrets are kept. Paths are valid and distinct. A backend that cannot answer throws. */
export interface Backend {
  /** One result for each path, in order. */
  read(paths: string[], isEmergency?: boolean): Promise<Stored[]>;
  /** Returns the error for each path that was denied. */
  write(logins: Map<string, Login>): Promise<Map<string, Denied>>;
  /** Writes only where nothing is stored, and says for each path whether it did. Of two racing callers, one wins. */
  create(logins: Map<string, Login>): Promise<Map<string, boolean | Denied>>;
  /** Returns the error for each path that was denied. */
  delete(paths: string[]): Promise<Map<string, Denied>>;
  /** Lists paths in bytewise order. */
  list(prefix: string, after: string, limit: number): Promise<string[]>;
  keys(): Promise<VaultKey[]>;
}

interface NicoSecret {
  UsernamePassword: Login;
}

export function toNicoSecret({ username, password }: Login): NicoSecret {
  return { UsernamePassword: { username, password } };
}

export function fromNicoSecret(secret: unknown): Login | Unreadable {
  const { username, password } = (secret as Partial<NicoSecret> | null)?.UsernamePassword ?? {};
  return typeof username === "string" && typeof password === "string"
    ? { username, password }
    : new Unreadable("the secret is not a UsernamePassword with a username and a password");
}
