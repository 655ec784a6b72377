// The switches that a component request names, and the logins that it brings.
import { isSwitchId, parseMac } from "@signalbox/model";
import {
  ComponentManagerStatusCode as Code,
  type ComponentCredentialOverrides,
  type ComponentResult,
  type MacAddressList,
  type SwitchIdList,
} from "@signalbox/proto/forge";
import { type EndpointRecord, findEndpoints, type Queryable } from "@signalbox/store";
import type { LoginOverrides } from "../hardware.ts";
import { readLogin } from "../intents/logins.ts";
import { invalid, quoted } from "../refusals.ts";

export type SwitchTarget =
  { $case: "switchIds"; value: SwitchIdList } | { $case: "switchBmcMacs"; value: MacAddressList };

export interface NamedSwitch {
  /** Says which switch it is. Without an endpoint, it also says what is wrong with the name. */
  result: ComponentResult;
  endpoint?: EndpointRecord;
}

export function failure({ result }: NamedSwitch, code: Code, error: string): ComponentResult {
  return { ...result, status: code, error };
}

/** In the order of the request. */
export async function namedSwitches(db: Queryable, target: SwitchTarget | undefined): Promise<NamedSwitch[]> {
  if (!target) throw invalid("target", "is required: switch_ids or switch_bmc_macs");
  const byId = target.$case === "switchIds";
  const field = byId ? "switch_ids" : "switch_bmc_macs";
  const given = byId ? target.value.ids.map(({ id }) => id) : target.value.macAddresses;
  if (given.length === 0) throw invalid(field, "is empty");
  const malformed = byId ? given.find((id) => !isSwitchId(id)) : undefined;
  if (malformed !== undefined) throw invalid(field, `${quoted(malformed)} is not a switch id`);

  const keys = byId ? given : given.map((mac) => parseMac(mac) ?? "");
  const endpoints = await findEndpoints(db, keys);
  return keys.map((key, index) => {
    const endpoint = endpoints.get(key);
    const names = byId ? { componentId: key } : { componentId: endpoint?.record?.id, macAddress: key || given[index] };
    const named = { result: { ...names, status: Code.SUCCESS, error: "" }, endpoint };
    if (endpoint) return named;
    if (byId) return { result: failure(named, Code.INTERNAL_ERROR, `there is no switch ${key}`) };
    if (key) return { result: failure(named, Code.NOT_FOUND, `no expected switch has the BMC MAC ${key}`) };
    return { result: failure(named, Code.INVALID_ARGUMENT, `${quoted(given[index] ?? "")} is not a MAC`) };
  });
}

export interface Selection {
  /** By target, as `submitIntent` takes it. A switch that is named twice is acted on once. */
  found: Map<string, NamedSwitch>;
  /** The results of the names that lead nowhere. */
  unknown: ComponentResult[];
}

export async function selectSwitches(db: Queryable, target: SwitchTarget | undefined): Promise<Selection> {
  const selection: Selection = { found: new Map(), unknown: [] };
  for (const named of await namedSwitches(db, target)) {
    const { endpoint, result } = named;
    if (endpoint) selection.found.set(endpoint.record?.id ?? endpoint.expected.bmcMac, named);
    else selection.unknown.push(result);
  }
  return selection;
}

export function loginOverrides(overrides: ComponentCredentialOverrides | undefined): LoginOverrides {
  if (!overrides) return {};
  const bmc = readLogin("credential_overrides.bmc", overrides.bmc);
  const nvos = readLogin("credential_overrides.nvos", overrides.nvos);
  if (!bmc && !nvos) throw invalid("credential_overrides", "needs at least one login");
  return { bmc, nvos };
}
