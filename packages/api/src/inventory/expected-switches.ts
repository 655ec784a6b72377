import type { ExpectedSwitch, ExpectedSwitchRequest, ForgeService } from "@signalbox/proto/forge";
import type { RpcCall, RpcHandlers } from "@signalbox/proto/grpc";
import type { ExpectedSwitchRecord, Queryable } from "@signalbox/store";
import { callerOf } from "../access/guard.ts";
import type { ApiContext } from "../context.ts";
import { readMac, readUuid } from "../fields.ts";
import { alreadyExists, invalid, notFound } from "../refusals.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import { hasPorts, readSwitch, type SwitchDeclaration } from "./declarations.ts";
import { editInventory, type InventoryEdit, type Planner } from "./edit.ts";
import { readSwitches, type WithOrigin } from "./entries.ts";
import { withLogins } from "./logins.ts";
import { expectedSwitchMessage, linkedSwitchMessage } from "./messages.ts";
import { describeExpected } from "./uniqueness.ts";
import { givenFieldsMerge, headerMerge, type Merge, patchMerge } from "./update-mask.ts";

/** By id if there is one, else by BMC MAC. */
async function select(db: Queryable, request: ExpectedSwitchRequest): Promise<ExpectedSwitchRecord> {
  const id = request.expectedSwitchId && readUuid("expected_switch_id", request.expectedSwitchId.value);
  if (!id && !request.bmcMacAddress)
    throw invalid("bmc_mac_address", "is required when there is no expected_switch_id");
  const key = id ?? readMac("bmc_mac_address", request.bmcMacAddress);
  const [record] = await findExpectedSwitches(db, id ? { ids: [key] } : { bmcMacs: [key] });
  if (!record) throw notFound(`no expected switch has the ${id ? "id" : "BMC MAC"} ${key}`);
  return record;
}

/** For a declaration that is the whole record, where an absent flag clears the stored one. */
function keepingNothing(entry: WithOrigin<SwitchDeclaration>): WithOrigin<SwitchDeclaration> {
  return { ...entry, bmcRetainCredentials: entry.bmcRetainCredentials ?? null };
}

function readAll(messages: ExpectedSwitch[]): WithOrigin<SwitchDeclaration>[] {
  const given = messages.map((message) => ({ message }));
  return readSwitches("expected_switches", given, { mayLackPorts: true });
}

function replacingAll(messages: ExpectedSwitch[]): Planner {
  const entries = readAll(messages);
  const kept = new Set(entries.map(({ bmcMac }) => bmcMac));
  return async (tx) => {
    const stored = new Map((await findExpectedSwitches(tx, {})).map((record) => [record.bmcMac, record]));
    // A switch cannot be reached without its ports, so an entry that has none keeps the stored ones.
    function withPorts(message: ExpectedSwitch, index: number): ExpectedSwitch {
      const record = !hasPorts(message) && stored.get(entries[index]?.bmcMac ?? "");
      if (!record) return message;
      return { ...message, nvosMacAddresses: record.nvosMacs, nvosIpAddress: record.nvosIp ?? undefined };
    }
    const whole = messages.every(hasPorts) ? entries : readAll(messages.map(withPorts));
    return { switches: whole.map(keepingNothing), removedBmcMacs: [...stored.keys()].filter((mac) => !kept.has(mac)) };
  };
}

export function expectedSwitchHandlers(context: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  const { db, vault } = context;
  const edit = (plan: Planner): Promise<object> => editInventory(context, plan).then(() => ({}));

  async function messagesOf(records: ExpectedSwitchRecord[]): Promise<ExpectedSwitch[]> {
    return (await withLogins(vault, records)).map(expectedSwitchMessage);
  }

  /** Only an admin is given the logins. For anyone else the vault is not even asked. */
  async function shownTo(call: RpcCall, records: ExpectedSwitchRecord[]): Promise<ExpectedSwitch[]> {
    if (callerOf(call).role === "admin") return messagesOf(records);
    return records.map((record) => expectedSwitchMessage({ ...record, bmcLogin: undefined, nvosLogin: undefined }));
  }

  async function merged(record: ExpectedSwitchRecord, merge: Merge): Promise<InventoryEdit> {
    const mayLackPorts = record.nvosMacs.length === 0;
    const declarations = (await messagesOf([record])).map((stored) => readSwitch(merge(stored), { mayLackPorts }));
    return { switches: declarations.map(keepingNothing) };
  }

  return {
    addExpectedSwitch(request) {
      const declared = readSwitch(request, { mayLackPorts: true });
      return edit(async (tx) => {
        const [owner] = await findExpectedSwitches(tx, { bmcMacs: [declared.bmcMac] });
        if (owner) throw alreadyExists(`bmc_mac_address: ${describeExpected(owner)} is already on record`);
        return { switches: [declared] };
      });
    },

    updateExpectedSwitch(request, call) {
      const merge = headerMerge(request, call) ?? (hasPorts(request) ? undefined : givenFieldsMerge(request));
      if (request.bmcMacAddress) readMac("bmc_mac_address", request.bmcMacAddress);
      return edit(async (tx) => {
        const record = await select(tx, request);
        if (merge) return merged(record, merge);
        return { switches: [readSwitch({ ...request, bmcMacAddress: record.bmcMac })] };
      });
    },

    patchExpectedSwitch({ expectedSwitch: request, updateMask }) {
      if (!request?.expectedSwitchId) throw invalid("expected_switch.expected_switch_id", "is required");
      const merge = patchMerge(request, updateMask);
      const bmcMac = request.bmcMacAddress && readMac("bmc_mac_address", request.bmcMacAddress);
      return edit(async (tx) => {
        const record = await select(tx, request);
        if (bmcMac && bmcMac !== record.bmcMac) throw invalid("bmc_mac_address", `cannot change from ${record.bmcMac}`);
        return updateMask?.length ? merged(record, merge) : {};
      });
    },

    deleteExpectedSwitch: (request) => edit(async (tx) => ({ removedBmcMacs: [(await select(tx, request)).bmcMac] })),

    replaceAllExpectedSwitches: ({ expectedSwitches }) => edit(replacingAll(expectedSwitches)),

    deleteAllExpectedSwitches: () => edit(replacingAll([])),

    getExpectedSwitch: async (request, call) => (await shownTo(call, [await select(db, request)]))[0] as ExpectedSwitch,

    getAllExpectedSwitches: async (_request, call) => ({
      expectedSwitches: await shownTo(call, await findExpectedSwitches(db, {})),
    }),

    getAllExpectedSwitchesLinked: async () => ({
      expectedSwitches: (await findExpectedSwitches(db, {})).map(linkedSwitchMessage),
    }),
  };
}
