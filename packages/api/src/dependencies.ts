import { busClient } from "@signalbox/bus";
import { DEPENDENCIES, type Dependency, EMPTY_FOLDER, OUTAGES, type OutageCode } from "@signalbox/model";
import type { Dependency as DependencyMessage, DependencyServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { GatewayServiceService } from "@signalbox/proto/internal";
import { type Check, outageOf, type ServiceContext, timely } from "@signalbox/service";
import { type Database, outboxBacklog, siteOutbox } from "@signalbox/store";
import { ledgerOutbox } from "@signalbox/store/ledger";
import type { ApiContext } from "./context.ts";

const PING_MS = 10_000;
const STALLED_SECONDS = 60;

/** While one of these fails, a dependency's own failure says nothing about it. */
const RESTS_ON: Record<Dependency, Dependency[]> = {
  postgres: [],
  nats: [],
  jetstream: ["nats"],
  vault: ["nats", "postgres"],
  gateway: ["nats"],
  relay: ["nats", "postgres", "jetstream"],
};

export function judge(found: Partial<Record<Dependency, OutageCode>>): DependencyMessage[] {
  return DEPENDENCIES.map((name) => {
    const code = found[name];
    if (!code) return { name, state: "ok" };
    if (RESTS_ON[name].some((other) => found[other])) return { name, state: "unknown" };
    const { cure, message, advice } = OUTAGES[code];
    return { name, state: "failing", code, cure, message, advice };
  });
}

/** An outbox that cannot be read counts as stalled, which is then put down to the database. */
async function checkRelays(db: Database): Promise<OutageCode | undefined> {
  const backlogs = await Promise.allSettled([siteOutbox, ledgerOutbox].map((outbox) => outboxBacklog(db, outbox)));
  const isFlowing = backlogs.every((read) => read.status === "fulfilled" && read.value.lagSeconds < STALLED_SECONDS);
  return isFlowing ? undefined : "relayStalled";
}

export type DependencyCheck = () => Promise<DependencyMessage[]>;

export function dependencyCheck({ db, bus, vault, checks: servers }: ApiContext & ServiceContext): DependencyCheck {
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: PING_MS });
  const checks: Record<Dependency, Check> = {
    ...servers,
    vault: timely("vaultUnavailable", () => outageOf(vault.list(EMPTY_FOLDER, "", 1), "vaultUnavailable")),
    gateway: timely("gatewayUnavailable", () => outageOf(gateway.ping({}), "gatewayUnavailable")),
    relay: timely("relayStalled", () => checkRelays(db)),
  };
  return async () =>
    judge(Object.fromEntries(await Promise.all(DEPENDENCIES.map(async (name) => [name, await checks[name]()]))));
}

export function dependencyHandlers(check: DependencyCheck): RpcHandlers<typeof DependencyServiceService> {
  return { checkDependencies: async () => ({ dependencies: await check() }) };
}
