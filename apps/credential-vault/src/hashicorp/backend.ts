// Secrets in a KV version 2 engine, at NICo's paths and in its shape.
import type { Login } from "@signalbox/proto/internal";
import { repeat, type ServiceContext } from "@signalbox/service";
import { SettingsError } from "@signalbox/service/settings";
import { type Backend, Denied, fromNicoSecret, type Stored, toNicoSecret } from "../backend.ts";
import { type Client, createClient, encodePath, Refused, type Reply } from "./client.ts";
import { connectionFrom } from "./connection.ts";
import { type Area, ruleFor } from "./rules.ts";

const TOKEN_CHECK_MS = 1000;
/** Folders listed at once. */
const LIST_WIDTH = 16;

interface Version {
  data: unknown;
  metadata: { version: number };
}

const bytewise = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** A missing engine gives 404 too, but with an error, and must not read as a vault without secrets. */
const isAbsent = ({ status, errors }: Reply): boolean => status === 404 && !errors?.length;

/** Turns a refusal into a value, so that one forbidden path does not fail its whole batch. */
function asDenial(error: unknown): Denied {
  if (error instanceof Refused && error.status === 403) return new Denied(error.message);
  throw error;
}

export function hashiCorpBackend(client: Client, mount: string): Backend {
  const at = (area: Area, path: string): string => encodePath(`${mount}/${area}/${path}`);

  /** Vault says only "permission denied", whether the token has expired or its policy lacks a rule. */
  function refused(what: string, path: string, reply: Reply, area: Area): Refused {
    const hint = `if the token is valid, its policy lacks the rule ${ruleFor(mount, area, path)}`;
    return new Refused(`${what} ${mount}/${path}`, reply, reply.status === 403 ? hint : undefined);
  }

  async function newest(path: string): Promise<Version | undefined> {
    const reply = await client.call<Version>("GET", at("data", path));
    if (reply.status !== 200 && !isAbsent(reply)) throw refused("reading", path, reply, "data");
    return reply.data ?? undefined;
  }

  async function read(path: string): Promise<Stored> {
    const secret = (await newest(path))?.data;
    return secret ? fromNicoSecret(secret) : undefined;
  }

  /** Returns false when `cas` is given and is not the newest version. */
  async function put(path: string, login: Login, cas?: number): Promise<boolean> {
    const reply = await client.call("POST", at("data", path), { data: toNicoSecret(login), options: { cas } });
    if (reply.errors?.some((error) => error.includes("check-and-set parameter did not match"))) return false;
    if (reply.status !== 200) throw refused("writing", path, reply, "data");
    return true;
  }

  async function create(path: string, login: Login): Promise<boolean> {
    if (await put(path, login, 0)) return true;
    // `vault kv delete` leaves the metadata behind: the path reads as empty, but its version is not 0.
    const version = await newest(path);
    return version !== undefined && !version.data && put(path, login, version.metadata.version);
  }

  async function remove(path: string): Promise<void> {
    const reply = await client.call("DELETE", at("metadata", path));
    if (reply.status >= 300) throw refused("deleting", path, reply, "metadata");
  }

  /** Folders end in a slash, so sorting them by name sorts all that they hold. */
  async function children(folder: string): Promise<string[]> {
    const reply = await client.call<{ keys: string[] }>("GET", `${at("metadata", folder)}?list=true`);
    if (isAbsent(reply)) return [];
    if (!reply.data) throw refused("listing", folder, reply, "metadata");
    return reply.data.keys.map((name) => folder + name).sort(bytewise);
  }

  async function list(prefix: string, after: string, limit: number): Promise<string[]> {
    const isFolder = (entry: string): boolean => entry.endsWith("/");
    const isWanted = (entry: string): boolean =>
      entry.startsWith(prefix) && (bytewise(entry, after) > 0 || (isFolder(entry) && after.startsWith(entry)));

    async function walk(folder: string, room: number): Promise<string[]> {
      const entries = (await children(folder)).filter(isWanted);
      const found: string[] = [];
      for (let start = 0; start < entries.length && found.length < room; start += LIST_WIDTH) {
        const group = entries.slice(start, start + LIST_WIDTH);
        const left = room - found.length;
        for (const paths of await Promise.all(group.map((entry) => (isFolder(entry) ? walk(entry, left) : [entry])))) {
          found.push(...paths);
        }
      }
      return found.slice(0, room);
    }

    return walk(prefix.slice(0, prefix.lastIndexOf("/") + 1), limit);
  }

  return {
    read: (paths) => Promise.all(paths.map((path) => read(path).catch(asDenial))),
    async write(logins) {
      const denied = new Map<string, Denied>();
      await Promise.all(
        [...logins].map(([path, login]) => put(path, login).catch((error) => denied.set(path, asDenial(error)))),
      );
      return denied;
    },
    async create(logins) {
      const attempts = [...logins].map(
        async ([path, login]) => [path, await create(path, login).catch(asDenial)] as const,
      );
      return new Map(await Promise.all(attempts));
    },
    async delete(paths) {
      const denied = new Map<string, Denied>();
      await Promise.all(paths.map((path) => remove(path).catch((error) => denied.set(path, asDenial(error)))));
      return denied;
    },
    list,
    keys: async () => [],
  };
}

/**
 * Refuses a wrong login or mount. It uses the endpoint that Vault's own CLI does, which any token with rights on the
 * mount may read.
 */
export async function checkMount(client: Client, mount: string): Promise<void> {
  const reply = await client.call<{ options?: { version?: string } }>(
    "GET",
    encodePath(`sys/internal/ui/mounts/${mount}`),
  );
  if (reply.status !== 200)
    throw new Refused(`the look-up of the mount ${mount} (check the login and the mount)`, reply);
  if (reply.data?.options?.version !== "2") throw new SettingsError(`the mount ${mount} is not a KV version 2 engine`);
}

export async function startHashiCorpBackend(context: ServiceContext): Promise<Backend> {
  const connection = await connectionFrom(context.settings.signalbox.vault.hashicorp, process.env);
  const client = createClient(connection);
  context.onStop(() => client.close());
  await checkMount(client, connection.mount).catch((error: unknown) => {
    if (error instanceof SettingsError || (error instanceof Refused && error.status < 500)) throw error;
    // A Vault that is down or sealed comes back by itself, and callers retry until then.
    context.log.warn({ err: error }, "starting without HashiCorp Vault");
  });
  repeat(context, "keep the HashiCorp Vault token alive", TOKEN_CHECK_MS, () => client.keepAlive());
  return hashiCorpBackend(client, connection.mount);
}
