import { createBatcher } from "@signalbox/batch";
import { type Login, type Seed, type SeedOutcome, VaultServiceService } from "@signalbox/proto/internal";
import type { Bus } from "./bus.ts";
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

/** A problem fails only its own item, and rejects it, so that no caller takes it for a missing secret. */
const failure = (problem: string | undefined): ServiceUnavailable | undefined =>
  problem ? new ServiceUnavailable(`credential-vault: ${problem}`) : undefined;

export function vaultClient(bus: Bus, { isEmergency = false } = {}): Vault {
  const vault = busClient(bus, VaultServiceService, { name: "credential-vault", timeoutMs: 5_000 });

  const read = createBatcher<string, Login | undefined>({
    ...BATCH,
    run: async (paths) =>
      (await vault.readLogins({ paths, isEmergency })).logins.map(({ path, login, problem }) =>
        problem ? new ServiceUnavailable(`credential-vault: ${path}: ${problem}`) : login,
      ),
  });
  const write = createBatcher<{ path: string; login: Login }, void>({
    ...BATCH,
    async run(logins) {
      const { problems } = await vault.writeLogins({
        logins: logins.map((entry) => ({ ...entry, problem: "" })),
      });
      return problems.map(failure);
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
    async create(path, login) {
      const { paths, problems } = await vault.createLogins({ logins: [{ path, login, problem: "" }] });
      if (problems[0]) throw failure(problems[0]);
      return paths.includes(path);
    },
    seed: createBatcher<Seed, SeedOutcome>({
      ...BATCH,
      async run(seeds) {
        const { outcomes, problems } = await vault.seedLogins({ seeds });
        return outcomes.map((outcome, index) => failure(problems[index]) ?? outcome);
      },
    }),
    delete: createBatcher<string, void>({
      ...BATCH,
      run: async (paths) => (await vault.deleteLogins({ paths })).problems.map(failure),
    }),
    list: async (prefix, after, limit) => (await vault.listPaths({ prefix, after, limit })).paths,
  };
}
