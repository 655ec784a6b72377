import {
  type ExpectedSwitchStatus,
  ListExpectedSwitchesRequest,
  ListOperationsRequest,
  type Operation,
  type Switch,
  SwitchFilter,
  type WatchSwitchesResponse,
} from "@signalbox/proto/api";
import type { Client } from "./connect.ts";

export const MAX_PAGE_SIZE = 1000;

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

/** The switches that match, and then their changes, until the caller leaves the loop or `signal` aborts. */
export async function* watchSwitches(
  client: Client,
  filter: Partial<SwitchFilter> = {},
  signal?: AbortSignal,
): AsyncGenerator<WatchSwitchesResponse> {
  if (signal?.aborted) return;
  const stream = client.switches.watchSwitches({ filter: SwitchFilter.fromPartial(filter) });
  const cancel = (): void => stream.cancel();
  // Cancelling is reported as an error, after the loop has stopped listening.
  stream.on("error", () => {});
  signal?.addEventListener("abort", cancel);
  try {
    yield* stream;
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}
