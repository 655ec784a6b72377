// The token and logins that came with a direct request. They stay in the vault only while later steps need them.
import type { Vault } from "@signalbox/bus";
import type { DirectPlan, PlanSecret } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";

export type Secrets = Partial<Record<PlanSecret, Login>>;

const pathOf = (operationId: string, secret: PlanSecret): string => `signalbox/operations/${operationId}/${secret}`;

export async function keepSecrets(vault: Vault, id: string, plan: DirectPlan, secrets: Secrets): Promise<void> {
  await Promise.all(plan.secrets.map((name) => vault.write(pathOf(id, name), secrets[name] as Login)));
}

export async function readSecrets(vault: Vault, id: string, plan: DirectPlan): Promise<Secrets> {
  return Object.fromEntries(
    await Promise.all(plan.secrets.map(async (name) => [name, await vault.read(pathOf(id, name))])),
  );
}

export async function forgetSecrets(vault: Vault, id: string, plan: DirectPlan): Promise<void> {
  await Promise.all(plan.secrets.map((name) => vault.delete(pathOf(id, name))));
}
