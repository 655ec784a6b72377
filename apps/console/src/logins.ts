// The file of people who may use the console. It is read at every request, so an edit needs no restart.
import { createHash, randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { PERSON_ROLES } from "@signalbox/model";
import { readIfPresent, writeFileAtomically } from "@signalbox/servers";
import { z } from "zod";

const MIN_PASSWORD_LENGTH = 12;
export const MAX_PASSWORD_LENGTH = 1024;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@+-]{0,63}$/u;
/** Begins the name of each person from the identity provider. No local login has a colon, so the two never meet. */
export const PROVIDER_PREFIX = "sso:";
/** 32 MiB and three passes, which is one of OWASP's settings. */
const SCRYPT = { N: 2 ** 15, r: 8, p: 3, maxmem: 2 ** 26 };

const login = z.object({
  name: z.string().regex(NAME),
  role: z.enum(PERSON_ROLES),
  salt: z.base64url(),
  scrypt: z.base64url().length(43),
});
const loginsFile = z.object({
  session_key: z.string().min(32),
  cookie_name: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  logins: z.array(login),
});

export type Login = z.output<typeof login>;
export type Logins = z.output<typeof loginsFile>;

export const randomSecret = (bytes = 18): string => randomBytes(bytes).toString("base64url");

function hash(password: string, salt: string): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize("NFKC"), salt, 32, SCRYPT, (error, key) => (error ? reject(error) : resolve(key))),
  );
}

async function readStored(path: string): Promise<Logins | undefined> {
  const text = (await readIfPresent(path))?.trim();
  if (!text) return undefined;
  try {
    return loginsFile.parse(JSON.parse(text));
  } catch (error) {
    // The parser's own message is left out, because it quotes the file, which holds a key.
    const fault = error instanceof z.ZodError ? `${error.issues[0]?.path.join(".")} is wrong` : "it is not valid JSON";
    throw new Error(`${path} is not a file of console logins: ${fault}`);
  }
}

/** A file that is absent or empty holds no login. */
export async function readLogins(path: string): Promise<Logins> {
  return (await readStored(path)) ?? { session_key: randomSecret(32), logins: [] };
}

/** For what needs the file's key, which an absent or empty one does not have. */
export async function requireLogins(path: string): Promise<Logins> {
  const file = await readStored(path);
  if (!file) throw new Error(`${path} has no key that signs sessions; \`signalbox console add-login\` makes the file`);
  return file;
}

const writeLogins = (path: string, file: Logins): Promise<void> =>
  writeFileAtomically(path, `${JSON.stringify(file, null, 2)}\n`);

export async function createLoginsIfAbsent(path: string): Promise<void> {
  if (!(await readStored(path))) await writeLogins(path, await readLogins(path));
}

/** Cookies ignore ports, so sites on one host need different names. */
export function cookieNameOf({ cookie_name, session_key }: Logins): string {
  return cookie_name ?? `signalbox-${createHash("sha256").update(session_key).digest("hex").slice(0, 8)}`;
}

/** Ends every session. The cookies keep their name, so that the console can tell their holders why. */
export async function replaceSessionKey(path: string): Promise<void> {
  const file = await requireLogins(path);
  await writeLogins(path, { session_key: randomSecret(32), cookie_name: cookieNameOf(file), logins: file.logins });
}

export const foldName = (name: string): string => name.trim().normalize("NFKC").toLowerCase();

export function findLogin({ logins }: Logins, name: string): Login | undefined {
  return logins.find((each) => foldName(each.name) === foldName(name));
}

/** Takes as long for a name that does not exist. */
export async function checkPassword(found: Login | undefined, password: string): Promise<boolean> {
  const given = await hash(password, found?.salt ?? "");
  return found !== undefined && timingSafeEqual(given, Buffer.from(found.scrypt, "base64url"));
}

async function replaceLogin(path: string, name: string, replacement: Login[]): Promise<boolean> {
  const file = await readLogins(path);
  const old = findLogin(file, name);
  const logins = [...file.logins.filter((each) => each !== old), ...replacement];
  if (old || replacement.length > 0) await writeLogins(path, { ...file, logins });
  return old !== undefined;
}

/** Resolves to whether it replaced a login of that name, whose sessions then end. */
export async function saveLogin(path: string, name: string, role: Login["role"], password: string): Promise<boolean> {
  if (!NAME.test(name)) throw new Error("a login's name is up to 64 letters, digits and _ . @ + -");
  if (password.length < MIN_PASSWORD_LENGTH || password.length > MAX_PASSWORD_LENGTH)
    throw new Error(`a password has ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters`);
  const salt = randomSecret();
  return replaceLogin(path, name, [{ name, role, salt, scrypt: (await hash(password, salt)).toString("base64url") }]);
}

/** Resolves to whether there was one. */
export function removeLogin(path: string, name: string): Promise<boolean> {
  return replaceLogin(path, name, []);
}
