// Where HashiCorp Vault is and how to log in: the site file first, then the variables that NICo reads.
import { readFile } from "node:fs/promises";
import { type Settings, SettingsError } from "@signalbox/service/settings";

const KEY = "signalbox.vault.hashicorp";

/** Files are read at each login, since Kubernetes and the Vault agent replace them. */
export type LoginMethod =
  | { kind: "token"; token(): Promise<string> }
  | { kind: "kubernetes"; mount: string; role: string; jwt(): Promise<string> };

export interface Connection {
  origin: string;
  mount: string;
  namespace?: string;
  caFile?: string;
  login: LoginMethod;
}

type Table = Settings["signalbox"]["vault"]["hashicorp"];

async function readText(key: string, file: string): Promise<string> {
  const text = await readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
    throw new SettingsError(`${KEY}.${key}: cannot read ${file} (${error.code})`);
  });
  return text.trim();
}

const withoutOuterSlashes = (path: string): string => path.replace(/^\/+|\/+$/g, "");

function loginMethod(table: Table, environment: NodeJS.ProcessEnv): LoginMethod {
  const { token_file, kubernetes_role, kubernetes_token_file } = table;
  const token = environment.VAULT_TOKEN?.trim();
  if (token_file) return { kind: "token", token: () => readText("token_file", token_file) };
  if (kubernetes_role) {
    return {
      kind: "kubernetes",
      mount: withoutOuterSlashes(table.kubernetes_mount),
      role: kubernetes_role,
      jwt: () => readText("kubernetes_token_file", kubernetes_token_file),
    };
  }
  if (token) return { kind: "token", token: async () => token };
  throw new SettingsError(`${KEY}: there is no way to log in; set token_file, kubernetes_role or VAULT_TOKEN`);
}

export async function connectionFrom(table: Table, environment: NodeJS.ProcessEnv): Promise<Connection> {
  const address = URL.parse(table.address ?? environment.VAULT_ADDR ?? "");
  if (!address || !/^https?:$/.test(address.protocol)) {
    throw new SettingsError(`${KEY}.address or VAULT_ADDR must be a URL that starts with http:// or https://`);
  }
  const mount = withoutOuterSlashes(table.mount ?? environment.VAULT_KV_MOUNT_LOCATION?.trim() ?? "");
  if (!mount) throw new SettingsError(`${KEY}.mount or VAULT_KV_MOUNT_LOCATION must name the KV version 2 engine`);
  return {
    origin: address.origin,
    mount,
    namespace: environment.VAULT_NAMESPACE || undefined,
    caFile: table.ca_file ?? environment.VAULT_CACERT,
    login: loginMethod(table, environment),
  };
}
