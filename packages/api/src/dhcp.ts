import { setTimeout as sleep } from "node:timers/promises";
import { foreignText, parseMac } from "@signalbox/model";
import type { DhcpServiceService, FollowSuppressionsResponse, Lease } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import {
  acknowledgeRefusals,
  confirmLoaded,
  dhcpSuppressionsDigest,
  findSuppressions,
  inTransaction,
  liftSuppressions,
  liveFollowers,
  lockSwitches,
  type Queryable,
  readDhcpSuppressions,
  renewFollower,
  requestExplorations,
  SUPPRESSIONS_SUBJECT,
} from "@signalbox/store";
import type { ApiContext } from "./context.ts";
import { readAddress, readMac, readPlain, readText } from "./fields.ts";
import { pageOf, pageSize, readPageToken } from "./paging.ts";
import { failedPrecondition, invalid, notFound, quoted, requireKnownState } from "./refusals.ts";
import { requesterOf } from "./requester.ts";
import { type ExpectedSwitchView, findExpectedSwitches } from "./storage/inventory.ts";
import { findLeases, type Lease as LeaseRecord, recordLeases } from "./storage/leases.ts";

const MAX_REPORTED = 10_000;
const MAX_NAME_BYTES = 255;
const LAST_EXPIRY = Date.UTC(9999, 11, 31);
/** Changes that come within this time of each other are merged. */
const GATHER_MS = 50;
/** Also the longest that a change goes unnoticed while NATS is down. */
const HEARTBEAT_MS = 5_000;
/** Outlasts its stream, so that a restart of the server or of the API does not let a device be restarted unsuppressed. */
const FOLLOWER_MS = 30_000;

function readServer(text: string): string {
  if (text.trim() === "") throw invalid("server", "is required");
  return readPlain("server", readText("server", text.trim(), MAX_NAME_BYTES));
}

function readReported<Item, Read>(field: string, items: Item[], read: (field: string, item: Item) => Read): Read[] {
  if (items.length > MAX_REPORTED) throw invalid(field, `has ${items.length} entries; give at most ${MAX_REPORTED}`);
  return items.map((item, index) => read(`${field}[${index}]`, item));
}

function readLease(field: string, lease: Lease): Omit<LeaseRecord, "server"> {
  const { expiresAt = null } = lease;
  const mac = readMac(`${field}.mac`, lease.mac);
  const address = readAddress(`${field}.address`, lease.address);
  if (!address) throw invalid(`${field}.address`, "is required");
  if (expiresAt && !(expiresAt.getTime() >= 0 && expiresAt.getTime() <= LAST_EXPIRY)) {
    throw invalid(`${field}.expires_at`, "is not between the years 1970 and 9999");
  }
  // A device chooses its host name, and must not be able to have a whole report refused for a control character.
  const hostname = foreignText(readText(`${field}.hostname`, lease.hostname, MAX_NAME_BYTES));
  return { mac, address, expiresAt, hostname };
}

/** The ports of the expected switch that the text names, or else the one MAC that it spells. */
async function readPorts(db: Queryable, given: string): Promise<{ macs: string[]; owner?: ExpectedSwitchView }> {
  const text = given.trim();
  if (text === "") throw invalid("switch", "is required");
  const mac = parseMac(text);
  const [owner, another] = await findExpectedSwitches(db, { named: { text, mac } }, 2);
  if (another) throw invalid("switch", `${quoted(text)} names more than one expected switch; give a MAC`);
  if (owner) return { macs: [owner.bmcMac, ...owner.nvosMacs], owner };
  if (!mac) throw notFound(`${quoted(text)} is not a MAC, nor an expected switch's name or serial number`);
  return { macs: [mac] };
}

async function* follow(
  { db, bus }: ApiContext,
  server: string,
  ended: AbortSignal,
): AsyncGenerator<FollowSuppressionsResponse> {
  let mayHaveChanged = false;
  const subscription = bus.subscribe("internal", SUPPRESSIONS_SUBJECT, {
    callback() {
      mayHaveChanged = true;
    },
  });
  try {
    let sent: string | undefined;
    for (let heartbeatAt = 0; !ended.aborted; await sleep(GATHER_MS)) {
      if (performance.now() >= heartbeatAt) {
        await renewFollower(db, server, FOLLOWER_MS);
        heartbeatAt = performance.now() + HEARTBEAT_MS;
      } else if (!mayHaveChanged) continue;
      mayHaveChanged = false;
      const digest = await dhcpSuppressionsDigest(db);
      if (digest === sent) continue;
      const rows = await readDhcpSuppressions(db, server);
      // A list that changed while it was read may not be the one that the digest stands for.
      sent = digest === (await dhcpSuppressionsDigest(db)) ? digest : undefined;
      yield {
        macs: [...new Set(rows.map(({ mac }) => mac))],
        unconfirmedIds: rows.flatMap(({ id, isConfirmed }) => (isConfirmed ? [] : BigInt(id))),
      };
    }
  } finally {
    subscription.unsubscribe();
  }
}

export function dhcpHandlers(context: ApiContext): RpcHandlers<typeof DhcpServiceService> {
  const { db, log } = context;
  const macsOf = async (text: string): Promise<string[] | undefined> =>
    text ? (await readPorts(db, text)).macs : undefined;

  return {
    async reportLeases(request) {
      const server = readServer(request.server);
      const leases = readReported("leases", request.leases, readLease).map((lease) => ({ ...lease, server }));
      await inTransaction(db, (tx) => recordLeases(tx, leases));
      return {};
    },

    async *followSuppressions({ server }, _call, ended) {
      yield* follow(context, readServer(server), ended);
    },

    async confirmSuppressions({ server, ids }) {
      await confirmLoaded(db, readServer(server), ids.map(Number).filter(Number.isSafeInteger));
      return {};
    },

    async reportRefusals(request, call) {
      const server = readServer(request.server);
      const acknowledged = await acknowledgeRefusals(db, readReported("macs", request.macs, readMac));
      if (acknowledged > 0)
        log.info({ server, acknowledged, requester: requesterOf(call) }, "DHCP requests were refused");
      return { acknowledged };
    },

    async listLeases(request) {
      const size = pageSize(request.pageSize);
      const afterMac = readPageToken(request.pageToken, (key) => parseMac(key) === key);
      const rows = await findLeases(db, { macs: await macsOf(request.switch), afterMac }, size + 1);
      const { page, nextPageToken } = pageOf(rows, size, ({ mac }) => mac);
      const leases = page.map((row) => ({
        ...row,
        expiresAt: row.expiresAt ?? undefined,
        bmcMac: row.bmcMac ?? "",
        switchName: row.switchName ?? "",
      }));
      return { leases, nextPageToken };
    },

    async listSuppressions(request) {
      const size = pageSize(request.pageSize);
      const afterId = Number(readPageToken(request.pageToken, (key) => /^\d{1,15}$/.test(key)) ?? 0);
      const rows = await findSuppressions(db, { macs: await macsOf(request.switch), afterId }, size + 1);
      const { page, nextPageToken } = pageOf(rows, size, ({ id }) => String(id));
      const suppressions = page.map((row) => ({
        ...row,
        loadedAt: row.loadedAt ?? undefined,
        acknowledgedAt: row.acknowledgedAt ?? undefined,
        bmcMac: row.bmcMac ?? "",
        switchName: row.switchName ?? "",
      }));
      return { suppressions, nextPageToken, followers: await liveFollowers(db) };
    },

    async liftSuppressions(request, call) {
      const { macs, owner } = await readPorts(db, request.switch);
      const lifted = await inTransaction(db, async (tx) => {
        if ((await findSuppressions(tx, { macs }, 1)).length === 0) return 0;
        await requestExplorations(tx, owner ? [owner.bmcMac] : []);
        const [record] = await lockSwitches(tx, owner?.switchId ? [owner.switchId] : []);
        if (record) requireKnownState(record, `the switch ${quoted(record.name)}`);
        if (record?.state.state === "decommissioning") {
          const message = `the switch ${quoted(record.name)} is in Decommissioning; delete it first`;
          throw failedPrecondition("leaving", message, { kind: "delete", switchId: record.id });
        }
        return liftSuppressions(tx, macs);
      });
      if (lifted > 0) log.info({ audit: true, macs, requester: requesterOf(call) }, "suppressions were lifted");
      return { lifted };
    },
  };
}
