import { listVaultAccesses } from "@signalbox/client";
import type { VaultAccess, VaultKey } from "@signalbox/proto/api";
import { type Columns, note, printList } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";

const KEY_COLUMNS: Columns<VaultKey> = {
  KEY: ({ id }) => id,
  ROLE: ({ writing }) => (writing ? "writing" : "retiring"),
  SECRETS: ({ secrets }) => secrets,
};

const toSecond = (time: Date | undefined): string | undefined => time?.toISOString().replace(/\.\d+/, "");

const ACCESS_COLUMNS: Columns<VaultAccess> = {
  FIRST: ({ firstAt }) => toSecond(firstAt),
  LAST: ({ lastAt }) => toSecond(lastAt),
  CALLER: ({ caller }) => caller,
  ACTION: ({ action }) => action,
  COUNT: (access) => access.count,
  PATH: ({ path }) => path,
};

export async function keys({ options, api }: Session): Promise<void> {
  const { keys } = await (await api()).vault.listVaultKeys({});
  printList(options.json, keys, KEY_COLUMNS, "Secrets are in HashiCorp Vault, which keeps its own keys.");
  const waiting = keys.reduce((sum, key) => sum + (key.writing ? 0 : key.secrets), 0);
  if (waiting > 0) note(`Keep the retiring keys in the key file: ${count(waiting, "secret")} still to re-encrypt.`);
}

export async function accesses({ args, options, api }: Session<{ limit: number }>): Promise<void> {
  const { json, limit } = options;
  const found: VaultAccess[] = [];
  for await (const access of listVaultAccesses(await api(), args[0])) {
    if (limit > 0 && found.length === limit) {
      note(`These are the newest ${limit}; --limit 0 lists all.`);
      break;
    }
    found.push(access);
  }
  printList(json, found, ACCESS_COLUMNS, "No such access is on record.");
}
