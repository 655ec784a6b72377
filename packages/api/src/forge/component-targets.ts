// The switches that a component request names, and the result that each one gets.
import { status } from "@grpc/grpc-js";
import { isSwitchId, parseMac } from "@signalbox/model";
import {
  ComponentManagerStatusCode as Code,
  type ComponentCredentialOverrides,
  type ComponentResult,
  type MacAddressList,
  type SwitchIdList,
  type UsernamePassword,
} from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import { type EndpointRecord, findEndpoints, type Queryable } from "@signalbox/store";
import { readLoginPart } from "../fields.ts";
import type { DirectOperations, DirectRequest, DirectResult, LoginOverrides } from "../hardware.ts";
import { invalid, quoted } from "../refusals.ts";
import { checkLength } from "../switches/selection.ts";

export type SwitchTarget =
  { $case: "switchIds"; value: SwitchIdList } | { $case: "switchBmcMacs"; value: MacAddressList };

export interface Named {
  /** Says which switch it is. Without an endpoint, it also says what is wrong with the name. */
  result: ComponentResult;
  endpoint?: EndpointRecord;
}

export type Found = Required<Named>;

export function failure({ result }: Named, code: Code, error: string): ComponentResult {
  return { ...result, status: code, error };
}

/** In the order of the request. */
export async function namedSwitches(db: Queryable, target: SwitchTarget | undefined): Promise<Named[]> {
  if (!target) throw invalid("target", "is required: switch_ids or switch_bmc_macs");
  const byId = target.$case === "switchIds";
  const field = byId ? "switch_ids" : "switch_bmc_macs";
  const given = byId ? target.value.ids.map(({ id }) => id) : target.value.macAddresses;
  if (given.length === 0) throw invalid(field, "is empty");
  checkLength(field, given);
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

/** Splits off the names that lead nowhere. A switch that is named twice is acted on once. */
export function sortOut(named: Named[]): { found: Found[]; results: ComponentResult[] } {
  const found = named.filter((entry): entry is Found => entry.endpoint !== undefined);
  return {
    found: [...new Map(found.map((entry) => [entry.endpoint.expected.bmcMac, entry])).values()],
    results: named.filter(({ endpoint }) => !endpoint).map(({ result }) => result),
  };
}

/** A login with neither part counts as absent, as clients that fill in both messages send it. */
function loginOverride(name: string, login: UsernamePassword | undefined): UsernamePassword | undefined {
  const field = `credential_overrides.${name}`;
  if (!login?.username && !login?.password) return undefined;
  if (!login.username || !login.password) throw invalid(field, "needs both a user name and a password");
  return {
    username: readLoginPart(`${field}.username`, login.username),
    password: readLoginPart(`${field}.password`, login.password),
  };
}

export function loginOverrides(overrides: ComponentCredentialOverrides | undefined): LoginOverrides {
  if (!overrides) return {};
  const bmc = loginOverride("bmc", overrides.bmc);
  const nvos = loginOverride("nvos", overrides.nvos);
  if (!bmc && !nvos) throw invalid("credential_overrides", "needs at least one login");
  return { bmc, nvos };
}

/** The code of one switch's result, and the status of the whole call when every switch has failed in that way. */
function codesOf(named: Found, { answer }: DirectResult): [Code, status?] {
  switch ("refused" in answer ? answer.refused : answer.status) {
    case "accepted":
    case "in_flight":
      return [Code.SUCCESS];
    case "unreachable":
    case "unknown":
      return [Code.UNAVAILABLE, status.UNAVAILABLE];
    case "unsupported":
      return [Code.INTERNAL_ERROR, status.UNIMPLEMENTED];
    case "incomplete":
      return [named.result.macAddress ? Code.NOT_FOUND : Code.INTERNAL_ERROR];
    case "held":
    case "rejected":
    case "invalid":
    case "withdrawn":
      return [Code.INVALID_ARGUMENT];
    case "failed":
      return [Code.INTERNAL_ERROR];
  }
}

export interface DirectResults {
  results: ComponentResult[];
  /** Set when the backend call failed outright. */
  outright?: RpcError;
}

export async function sendDirect(
  direct: DirectOperations,
  found: Found[],
  request: DirectRequest,
): Promise<DirectResults> {
  const sent = await Promise.all(
    found.map(async (named) => {
      const outcome = await direct.start(named.endpoint, request);
      const [code, whole] = codesOf(named, outcome);
      const { answer, operationId } = outcome;
      const isUnknown = !("refused" in answer) && answer.status === "unknown";
      const error = isUnknown ? `the outcome is unknown (operation ${operationId}): ${answer.message}` : answer.message;
      return { whole, result: code === Code.SUCCESS ? named.result : failure(named, code, error) };
    }),
  );
  const [first] = sent;
  const isOutright = first?.whole !== undefined && sent.every(({ whole }) => whole === first.whole);
  const outright = isOutright ? new RpcError(first.whole as status, first.result.error) : undefined;
  return { results: sent.map(({ result }) => result), outright };
}
