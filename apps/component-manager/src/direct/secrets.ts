// The token and logins that came with a direct request. They stay in the vault only while later steps need them.
import type { Vault } from "@signalbox/bus";
import { type DirectPlan, operationSecretPath, type PlanSecret } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";

export type Secrets = Partial<Record<PlanSecret, Login>>;

export async function keepSecrets(vault: Vault, id: string, plan: DirectPlan, secrets: Secrets): Promise<void> {
  await Promise.all(plan.secrets.map((name) => vault.write(operationSecretPath(id, name), secrets[name] as Login)));
}

export async function readSecrets(vault: Vault, id: string, plan: DirectPlan): Promise<Secrets> {
  return Object.fromEntries(
    await Promise.all(plan.secrets.map(async (name) => [name, await vault.read(operationSecretPath(id, name))])),
  );
}

export async function forgetSecrets(vault: Vault, id: string, plan: DirectPlan): Promise<void> {
  await Promise.all(plan.secrets.map((name) => vault.delete(operationSecretPath(id, name))));
}
