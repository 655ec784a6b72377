// Paging and waiting, against a gRPC server whose answers the test sets. tests/cli runs the client on a real site.
import { promisify } from "node:util";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { Operation, OperationServiceService, OperationState } from "@signalbox/proto/api";
import { RpcError, rpcImplementation } from "@signalbox/proto/grpc";
import { expect, onTestFinished, test } from "vitest";
import { connect, listOperations, rpcFailure, waitForOperations } from "./index.ts";

const { PENDING, RUNNING, SUCCEEDED } = OperationState;
const page = (operations, nextPageToken = "") => ({ operations: operations.map(Operation.create), nextPageToken });

async function clientOf(listOperations, requester) {
  const server = new Server();
  server.addService(OperationServiceService, rpcImplementation(OperationServiceService, { listOperations }));
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", ServerCredentials.createInsecure());
  const client = connect({ address: `127.0.0.1:${port}`, requester });
  onTestFinished(() => {
    client.close();
    server.forceShutdown();
  });
  return client;
}

test("a list follows every page, and says who asks", async () => {
  const client = await clientOf(({ pageToken }, { metadata }) => {
    const [requester] = metadata.get("x-signalbox-requester");
    return page([{ id: `after ${pageToken}`, requester }], pageToken ? "" : "one");
  }, "Zoë\n");
  expect(await Array.fromAsync(listOperations(client))).toMatchObject([
    { id: "after ", requester: "Zo%C3%AB%0A" },
    { id: "after one" },
  ]);
});

test("a wait reports each change once, and outlasts a restart of the API", async () => {
  const answers = [PENDING, PENDING, "down", RUNNING, SUCCEEDED];
  const client = await clientOf(() => {
    const state = answers.shift();
    if (state === "down") throw new RpcError(status.UNAVAILABLE, "restarting");
    return page([{ id: "a", state }]);
  });
  const seen = [];
  await waitForOperations(client, ["a"], { onChange: ({ state }) => seen.push(state) });
  expect(seen).toEqual([PENDING, RUNNING, SUCCEEDED]);
});

test("a wait takes more ids than one call does, and keeps their order", async () => {
  const client = await clientOf(({ ids }) => {
    expect(ids.length).toBeLessThanOrEqual(1000);
    return page(ids.toReversed().map((id) => ({ id, state: SUCCEEDED })));
  });
  const ids = Array.from({ length: 2001 }, (_, index) => String(index));
  expect((await waitForOperations(client, ids)).map(({ id }) => id)).toEqual(ids);
});

test("a wait ends at its timeout, at a need for an operator, and at an unknown id", async () => {
  const client = await clientOf(({ ids }) =>
    page(ids.filter((id) => id !== "unknown").map((id) => ({ id, state: RUNNING, needsOperator: id === "stuck" }))),
  );
  expect(await waitForOperations(client, ["slow"], { timeoutMs: 10 })).toMatchObject([{ state: RUNNING }]);
  expect(await waitForOperations(client, ["stuck"])).toMatchObject([{ needsOperator: true }]);
  await expect(waitForOperations(client, ["slow", "unknown"])).rejects.toThrow("there is no operation unknown");
});

test("a refusal has its status by name", async () => {
  const client = await clientOf(() => Promise.reject(new RpcError(status.NOT_FOUND, "no such switch")));
  const error = await Array.fromAsync(listOperations(client)).catch((thrown) => thrown);
  expect(rpcFailure(error)).toEqual({ code: "NOT_FOUND", message: "no such switch" });
  expect(rpcFailure(new Error("other"))).toBeUndefined();
});
