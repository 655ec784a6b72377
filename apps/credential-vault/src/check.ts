// The vault as `signalbox check` sees it: straight from its backend, with no service between, and without a write.

import { checkServerCertificate, checkTlsFiles, watchTls } from "@signalbox/certificates";
import { type Checked, type CheckFinding, errorMessage } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import { type Settings, SettingsError } from "@signalbox/service/settings";
import type { Queryable } from "@signalbox/store";
import { type Stored, Unreadable } from "./backend.ts";
import { readSealed, unsealAll } from "./built-in/backend.ts";
import { readKeys, requireNeededKeys } from "./built-in/keyring.ts";
import { checkMount, hashiCorpBackend } from "./hashicorp/backend.ts";
import { createClient, Refused } from "./hashicorp/client.ts";
import { connectionFrom } from "./hashicorp/connection.ts";
import { checkPolicy } from "./hashicorp/policy.ts";

/** HashiCorp Vault is asked for each path by itself, and each request's time runs while it queues. */
const CHUNK = { hashicorp: 64, "built-in": 5_000 };

export interface CheckedVault extends Checked {
  /** Absent when the vault cannot be read. A path that holds no login is left out. */
  read?(paths: string[]): Promise<Map<string, Login>>;
}

function inChunks(size: number, read: (paths: string[]) => Promise<Stored[]>): CheckedVault["read"] {
  return async (paths) => {
    const found = new Map<string, Login>();
    for (let start = 0; start < paths.length; start += size) {
      const chunk = paths.slice(start, start + size);
      for (const [index, stored] of (await read(chunk)).entries()) {
        if (stored instanceof Unreadable) throw stored;
        if (stored) found.set(chunk[index] as string, stored);
      }
    }
    return found;
  };
}

/** Without `db` there is no site yet, or none that can be read, and so only the file is judged. */
export async function checkBuiltInVault(keyFile: string, db: Queryable | undefined): Promise<CheckedVault> {
  const summary = `built in, with the key in ${keyFile}`;
  try {
    const keys = await readKeys(keyFile);
    if (!db) return { summary, findings: [] };
    await requireNeededKeys(db, keyFile, keys);
    const find = (id: string): (typeof keys)[number] | undefined => keys.find((key) => key.id === id);
    const read = inChunks(CHUNK["built-in"], async (paths) => unsealAll(paths, await readSealed(db, paths), find));
    return { summary, findings: [], read };
  } catch (error) {
    const code = error instanceof SettingsError ? "vaultKeyUnusable" : "siteNotRead";
    return { summary, findings: [{ code, message: errorMessage(error) }] };
  }
}

export async function checkHashiCorpVault(settings: Settings, cleanUp: AsyncDisposableStack): Promise<CheckedVault> {
  let summary = "HashiCorp Vault";
  const findings: CheckFinding[] = [];
  try {
    const connection = await connectionFrom(settings.signalbox.vault.hashicorp, process.env);
    const { origin, mount, caFile } = connection;
    summary = `HashiCorp Vault at ${origin}, mount ${mount}`;
    findings.push(...checkTlsFiles({ ca: caFile }));
    if (findings.some(({ code }) => code === "certificateUnusable")) return { summary, findings };
    const { protocol, host } = new URL(origin);
    if (protocol === "https:") {
      using tls = watchTls("vault", { ca: caFile });
      findings.push(...(await checkServerCertificate({ protocol: "https", address: host }, tls)));
    }

    const client = cleanUp.adopt(createClient(connection), (one) => one.close());
    await checkMount(client, mount);
    findings.push(...(await checkPolicy(client, mount)));
    return { summary, findings, read: inChunks(CHUNK.hashicorp, hashiCorpBackend(client, mount).read) };
  } catch (error) {
    const isRefused = error instanceof SettingsError || (error instanceof Refused && error.status < 500);
    findings.push({ code: isRefused ? "vaultRefuses" : "vaultUnavailable", message: errorMessage(error) });
    return { summary, findings };
  }
}
