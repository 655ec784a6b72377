import {
  type AuditEntry,
  type Declaration,
  type DriftRepair,
  type ExpectedSwitchStatus,
  type LeaseStatus,
  ListAuditEntriesRequest,
  ListCertificatesRequest,
  ListDriftRepairsRequest,
  ListExpectedSwitchesRequest,
  type ListedCertificate,
  ListOperationsRequest,
  ListPasswordsRequest,
  type ListSuppressionsResponse,
  type ListVersionsResponse,
  type ObjectHealth,
  type Operation,
  type PasswordStatus,
  type Rack,
  RackFilter,
  type RackHolds,
  type Resource,
  ResourceFilter,
  type Rollout,
  type Switch,
  SwitchFilter,
  type VaultAccess,
  type WatchRacksResponse,
  type WatchSwitchesResponse,
} from "@signalbox/proto/api";
import { messagesOf } from "@signalbox/proto/grpc";
import type { Client } from "./connect.ts";

export const MAX_PAGE_SIZE = 1000;
/** A page this long fits in one message even if every object has the largest reports that are allowed. */
const HEALTH_PAGE_SIZE = 250;

async function* pages<Page extends { nextPageToken: string }>(
  fetch: (pageToken: string) => Promise<Page>,
): AsyncGenerator<Page> {
  let token = "";
  do {
    const page = await fetch(token);
    yield page;
    token = page.nextPageToken;
  } while (token);
}

/** Every switch that matches, in order of id. */
export async function* listSwitches(client: Client, filter: Partial<SwitchFilter> = {}): AsyncGenerator<Switch> {
  const request = { filter: SwitchFilter.fromPartial(filter), pageSize: MAX_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.switches.listSwitches({ ...request, pageToken }))) {
    yield* page.switches;
  }
}

/** Newest first. */
export async function* listOperations(
  client: Client,
  query: Partial<Omit<ListOperationsRequest, "pageToken">> = {},
): AsyncGenerator<Operation> {
  const request = ListOperationsRequest.fromPartial({ pageSize: MAX_PAGE_SIZE, ...query });
  for await (const page of pages((pageToken) => client.operations.listOperations({ ...request, pageToken }))) {
    yield* page.operations;
  }
}

/** Those that expire soonest first, and unknown ones last. */
export async function* listCertificates(
  client: Client,
  query: Partial<Omit<ListCertificatesRequest, "pageToken">> = {},
): AsyncGenerator<ListedCertificate> {
  const request = ListCertificatesRequest.fromPartial({ pageSize: MAX_PAGE_SIZE, ...query });
  for await (const page of pages((pageToken) => client.certificates.listCertificates({ ...request, pageToken })))
    yield* page.certificates;
}

/** Every rack that matches, in order of id. */
export async function* listRacks(client: Client, filter: Partial<RackFilter> = {}): AsyncGenerator<Rack> {
  const request = { filter: RackFilter.fromPartial(filter), pageSize: MAX_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.racks.listRacks({ ...request, pageToken }))) yield* page.racks;
}

/** The racks that are held or waited for, in order of id. */
export async function* listHolds(client: Client, rackIds: string[] = []): AsyncGenerator<RackHolds> {
  const request = { rackIds, pageSize: MAX_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.holds.listHolds({ ...request, pageToken }))) yield* page.racks;
}

/** The health of every switch that matches, in order of id. */
export async function* listSwitchHealth(
  client: Client,
  filter: Partial<SwitchFilter> = {},
  notHealthy = false,
): AsyncGenerator<ObjectHealth> {
  const request = { filter: SwitchFilter.fromPartial(filter), notHealthy, pageSize: HEALTH_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.health.listSwitchHealth({ ...request, pageToken })))
    yield* page.switches;
}

/** As `listSwitchHealth`. */
export async function* listRackHealth(
  client: Client,
  filter: Partial<RackFilter> = {},
  notHealthy = false,
): AsyncGenerator<ObjectHealth> {
  const request = { filter: RackFilter.fromPartial(filter), notHealthy, pageSize: HEALTH_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.health.listRackHealth({ ...request, pageToken })))
    yield* page.racks;
}

/** Every resource that matches, in order of BMC MAC, kind and name. */
export async function* listResources(client: Client, filter: Partial<ResourceFilter> = {}): AsyncGenerator<Resource> {
  const request = { filter: ResourceFilter.fromPartial(filter), pageSize: MAX_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.config.listResources({ ...request, pageToken }))) {
    yield* page.resources;
  }
}

/** Every selector, and every document of a kind of the site's, that matches. */
export async function* listDeclarations(
  client: Client,
  filter: Partial<ResourceFilter> = {},
): AsyncGenerator<Declaration> {
  const request = { filter: ResourceFilter.fromPartial(filter), pageSize: 0 };
  for await (const page of pages((pageToken) => client.config.listDeclarations({ ...request, pageToken })))
    yield* page.declarations;
}

/** Newest first. */
export async function* listDriftRepairs(
  client: Client,
  query: Partial<Omit<ListDriftRepairsRequest, "pageToken">> = {},
): AsyncGenerator<DriftRepair> {
  const request = ListDriftRepairsRequest.fromPartial(query);
  for await (const page of pages((pageToken) => client.config.listDriftRepairs({ ...request, pageToken })))
    yield* page.repairs;
}

/** Newest first, and without their racks. */
export async function* listRollouts(client: Client): AsyncGenerator<Rollout> {
  for await (const page of pages((pageToken) => client.rollouts.listRollouts({ pageSize: 0, pageToken, rackId: "" })))
    yield* page.rollouts;
}

/** In order of BMC MAC. */
export async function* listExpectedSwitches(
  client: Client,
  query: Partial<Omit<ListExpectedSwitchesRequest, "pageToken">> = {},
): AsyncGenerator<ExpectedSwitchStatus> {
  const request = ListExpectedSwitchesRequest.fromPartial({ pageSize: MAX_PAGE_SIZE, ...query });
  for await (const page of pages((pageToken) => client.inventory.listExpectedSwitches({ ...request, pageToken }))) {
    yield* page.expectedSwitches;
  }
}

/** Newest first. */
export async function* listVaultAccesses(client: Client, pathPrefix = ""): AsyncGenerator<VaultAccess> {
  const request = { pathPrefix, pageSize: MAX_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.vault.listVaultAccesses({ ...request, pageToken }))) {
    yield* page.accesses;
  }
}

/** Newest first. */
export async function* listAuditEntries(
  client: Client,
  query: Partial<Omit<ListAuditEntriesRequest, "pageToken">> = {},
): AsyncGenerator<AuditEntry> {
  const request = ListAuditEntriesRequest.fromPartial({ pageSize: MAX_PAGE_SIZE, ...query });
  for await (const page of pages((pageToken) => client.audit.listAuditEntries({ ...request, pageToken }))) {
    yield* page.entries;
  }
}

/** In order of MAC. `which` names an expected switch, or a MAC. */
export async function* listLeases(client: Client, which = ""): AsyncGenerator<LeaseStatus> {
  const request = { switch: which, pageSize: MAX_PAGE_SIZE };
  for await (const page of pages((pageToken) => client.dhcp.listLeases({ ...request, pageToken }))) yield* page.leases;
}

/** Page by page, oldest first. */
export function listSuppressions(client: Client, which = ""): AsyncGenerator<ListSuppressionsResponse> {
  return pages((pageToken) => client.dhcp.listSuppressions({ switch: which, pageSize: MAX_PAGE_SIZE, pageToken }));
}

/** Page by page, in order of id. With the text of a manifest, each switch is compared with that. */
export function listVersions(
  client: Client,
  filter: Partial<SwitchFilter> = {},
  manifest?: string,
  rackProfileId?: string,
): AsyncGenerator<ListVersionsResponse> {
  const request = { filter: SwitchFilter.fromPartial(filter), manifest, rackProfileId, pageSize: MAX_PAGE_SIZE };
  return pages((pageToken) => client.versions.listVersions({ ...request, pageToken }));
}

/** As `watchSwitches`. */
export async function* watchRacks(
  client: Client,
  filter: Partial<RackFilter> = {},
  signal?: AbortSignal,
): AsyncGenerator<WatchRacksResponse> {
  if (signal?.aborted) return;
  yield* messagesOf(client.racks.watchRacks({ filter: RackFilter.fromPartial(filter) }), signal);
}

/** The switches that match, and then their changes, until the caller leaves the loop or `signal` aborts. */
export async function* watchSwitches(
  client: Client,
  filter: Partial<SwitchFilter> = {},
  signal?: AbortSignal,
): AsyncGenerator<WatchSwitchesResponse> {
  if (signal?.aborted) return;
  yield* messagesOf(client.switches.watchSwitches({ filter: SwitchFilter.fromPartial(filter) }), signal);
}

/** How each password stands, in order of family and then of switch. */
export async function* listPasswords(
  client: Client,
  wanted: Partial<ListPasswordsRequest> = {},
): AsyncGenerator<PasswordStatus> {
  const request = ListPasswordsRequest.fromPartial({ ...wanted, pageSize: wanted.pageSize || MAX_PAGE_SIZE });
  for await (const page of pages((pageToken) => client.rotation.listPasswords({ ...request, pageToken })))
    yield* page.passwords;
}
