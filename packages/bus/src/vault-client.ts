import { createBatcher } from "@signalbox/batch";
import { type Login, type Seed, type SeedOutcome, VaultServiceService } from "@signalbox/proto/internal";
import type { Bus } from "./connection.ts";
import { busClient, ServiceUnavailable } from "./requests.ts";

const MAX_LOGIN_KIB = 16;
/** With logins at their size limit, a batch still fits in NATS's default message of 1 MiB. */
const BATCH = { maxSize: 50, concurrency: 8 };

/** Each call names one path. Calls that are made together travel in one message. */
export interface Vault {
  read(path: string): Promise<Login | undefined>;
  /** The login at the first of the paths that holds one. */
  readFirst(paths: readonly (string | null)[]): Promise<Login | undefined>;
  write(path: string, login: Login): Promise<void>;
  /** Writes only where nothing is stored, and says whether it did. */
  create(path: string, login: Login): Promise<boolean>;
  seed(seed: Seed): Promise<SeedOutcome>;
  delete(path: string): Promise<void>;
  list(prefix: string, after: string, limit: number): Promise<string[]>;
}

export function vaultClient(bus: Bus, { isEmergency = false } = {}): Vault {
  const vault = busClient(bus, VaultServiceService, { name: "credential-vault", timeoutMs: 5_000 });
  // The vault's record of accesses uses the same name for a service as its log does.
  const caller = String(bus.log.bindings().service ?? "");

  const read = createBatcher<string, Login | undefined>({
    ...BATCH,
    run: async (paths) =>
      (await vault.readLogins({ paths, caller, isEmergency })).logins.map(({ path, login, problem }) =>
        problem ? new ServiceUnavailable(`credential-vault: ${path}: ${problem}`) : login,
      ),
  });
  const write = createBatcher<{ path: string; login: Login }, void>({
    ...BATCH,
    async run(logins) {
      const { problems } = await vault.writeLogins({
        logins: logins.map((entry) => ({ ...entry, problem: "" })),
        caller,
      });
      return logins.map((_, index) =>
        problems[index] ? new ServiceUnavailable(`credential-vault: ${problems[index]}`) : undefined,
      );
    },
  });

  return {
    read,
    async readFirst(paths) {
      for (const path of paths) {
        const login = path && (await read(path));
        if (login) return login;
      }
      return undefined;
    },
    async write(path, login) {
      if (Buffer.byteLength(login.username + login.password) > MAX_LOGIN_KIB * 1024) {
        throw new Error(`credential-vault: a login may not be larger than ${MAX_LOGIN_KIB} KiB`);
      }
      await write({ path, login });
    },
    create: async (path, login) =>
      (await vault.createLogins({ logins: [{ path, login, problem: "" }], caller })).paths.includes(path),
    seed: createBatcher({ ...BATCH, run: async (seeds) => (await vault.seedLogins({ seeds, caller })).outcomes }),
    delete: createBatcher<string, void>({
      ...BATCH,
      async run(paths) {
        await vault.deleteLogins({ paths, caller });
        return paths.map(() => undefined);
      },
    }),
    list: async (prefix, after, limit) => (await vault.listPaths({ prefix, after, limit })).paths,
  };
}
