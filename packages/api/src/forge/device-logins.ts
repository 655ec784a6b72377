// Gives a health service the logins of a switch (H16, H17).
//
// Such a service sends a login every minute, whatever comes of it. So one is held back while it would lock an account,
// or might reach another tray than its own.
import { hash } from "node:crypto";
import { createBatcher } from "@signalbox/batch";
import {
  adoptionRefusal,
  bmcLoginPath,
  cureFor,
  isLoginUnsettled,
  nvosLoginPath,
  openDoubt,
  PASSWORD_OWED,
  type PortKind,
  type Refusal,
  whyHeldBack,
} from "@signalbox/model";
import type { GetBmcCredentialsResponse } from "@signalbox/proto/forge";
import type { RpcCall } from "@signalbox/proto/grpc";
import {
  anyOf,
  type EndpointRecord,
  findEndpoints,
  type IdentityRecord,
  type Queryable,
  readIdentities,
} from "@signalbox/store";
import { explorations } from "@signalbox/store/site";
import { and, eq } from "drizzle-orm";
import { putOnRecord } from "../access/audited.ts";
import { callerOf } from "../access/guard.ts";
import type { ApiContext } from "../context.ts";
import { readMac, readSwitchId } from "../fields.ts";
import { notFound, refusalError } from "../refusals.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";

const DAY_MS = 24 * 3_600_000;

interface Tray extends EndpointRecord {
  identity: IdentityRecord | undefined;
  isBmcLoginRefused: boolean;
}

/** By switch id or BMC MAC. */
async function loadTrays(db: Queryable, names: string[]): Promise<(Tray | undefined)[]> {
  const endpoints = await findEndpoints(db, names);
  const macs = [...endpoints.values()].map(({ expected }) => expected.bmcMac);
  const identities = await readIdentities(db, macs);
  const refusing = await db
    .select({ mac: explorations.bmcMac })
    .from(explorations)
    .where(and(anyOf(explorations.bmcMac, macs), eq(explorations.problemCode, "bmcLoginRefused")));
  const refused = new Set(refusing.map(({ mac }) => mac));
  return names.map((name) => {
    const endpoint = endpoints.get(name);
    if (!endpoint) return undefined;
    const mac = endpoint.expected.bmcMac;
    return { ...endpoint, identity: identities.get(mac), isBmcLoginRefused: refused.has(mac) };
  });
}

function whyWithheld({ record, identity, heldBack, isBmcLoginRefused }: Tray, port: PortKind): Refusal | undefined {
  const doubt = identity && openDoubt(identity);
  if (doubt) {
    const message = `the switch's identity is in doubt: ${doubt.message}`;
    return { code: "inDoubt", message, nextAction: record ? cureFor(doubt, record.id) : undefined };
  }
  if (record?.state.state === "decommissioning")
    return { code: "leaving", message: "decommissioning changes its passwords" };
  if (heldBack.includes(port)) return { code: "passwordUncertain", message: whyHeldBack(port) };
  const locks = "has refused it, and more tries would lock the account";
  if (port === "bmc") return isBmcLoginRefused ? { code: "bmcLoginRefused", message: `the BMC ${locks}` } : undefined;
  if (record?.passwordOwed) return { code: "passwordOwed", message: PASSWORD_OWED };
  const isRefused = identity?.isLoginRefused || (record && (isLoginUnsettled(record) || adoptionRefusal(record)));
  return isRefused ? { code: "nvosLoginRefused", message: `NVOS ${locks}` } : undefined;
}

/** Puts a call on the record, unless this replica has recorded one with the same key within the day. */
function dailyRecord(): (call: RpcCall, key: string) => Promise<void> {
  let day = { endsAt: 0, keys: new Set<string>() };
  return async (call, key) => {
    if (Date.now() >= day.endsAt) day = { endsAt: Date.now() + DAY_MS, keys: new Set() };
    if (day.keys.has(key)) return;
    await putOnRecord(call);
    day.keys.add(key);
  };
}

export function deviceLoginHandlers({ db, vault }: ApiContext): ForgeHandlers {
  const findTray = createBatcher<string, Tray | undefined>({ maxSize: 250, run: (names) => loadTrays(db, names) });
  const recordDaily = dailyRecord();

  async function give(port: PortKind, readName: () => string, call: RpcCall): Promise<GetBmcCredentialsResponse> {
    const caller = callerOf(call);
    // A health service asks for every login every few minutes, and learns nothing from one that it already has.
    if (caller.role !== "health") await putOnRecord(call);
    const name = readName();
    const tray = await findTray(name);
    if (!tray) throw notFound(port === "bmc" ? `no switch has the BMC MAC ${name}` : `there is no switch ${name}`);
    const refusal = whyWithheld(tray, port);
    if (refusal) throw refusalError({ ...refusal, message: `the login is held back: ${refusal.message}` });

    const { bmcMac, bmcLoginPath: imported } = tray.expected;
    const login = await vault.readFirst(port === "bmc" ? [bmcLoginPath(bmcMac), imported] : [nvosLoginPath(bmcMac)]);
    if (!login?.password) throw notFound(`the vault has no ${port.toUpperCase()} login for ${name}`);
    const { username, password } = login;
    await recordDaily(call, hash("sha256", JSON.stringify([caller.name, name, username, password]), "base64"));
    return { credentials: { type: { $case: "usernamePassword", value: { username, password } } } };
  }

  return {
    getBmcCredentials: ({ macAddr }, call) => give("bmc", () => readMac("mac_addr", macAddr), call),
    getSwitchNvosCredentials: ({ switchId }, call) => give("nvos", () => readSwitchId("switch_id", switchId?.id), call),
  };
}
