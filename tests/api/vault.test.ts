import { connect, listVaultAccesses } from "@signalbox/client";
import { ListVaultAccessesRequest } from "@signalbox/proto/api";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCommand } from "../cli/in-process.fixture.ts";
import { type Api, outcomeOf, startApi } from "./api.fixture.ts";

const paths = Array.from({ length: 450 }, (_, index) => `many/${index}`);

let api: Api;
let client: ReturnType<typeof connect>;
beforeAll(async () => {
  api = await startApi();
  client = connect({ address: api.address });
  await Promise.all([...paths, "one"].map((path) => api.vault.write(path, { username: "root", password: "hush" })));
});
afterAll(() => {
  client.close();
  return api.stop();
});

test("the record of accesses is paged without a gap or a repeat", async () => {
  const accesses = await Array.fromAsync(listVaultAccesses(client, "many/"));
  expect(accesses.map(({ path }) => path).sort()).toEqual(paths.toSorted());
});

test("a wrong page token, and a vault that is down, each say so", async () => {
  const request = ListVaultAccessesRequest.create({ pageToken: "nonsense" });
  expect(await outcomeOf(client.vault.listVaultAccesses(request))).toMatch(/^INVALID_ARGUMENT: page_token/);
  await api.withoutVault(async () => {
    expect(await outcomeOf(client.vault.listVaultKeys({}))).toBe("UNAVAILABLE: credential-vault is not running");
  });
});

test("the CLI shows keys and accesses", async () => {
  const cli = (...args: string[]) => runCommand(["--api", api.address, "vault", ...args]);
  expect((await cli("keys")).stdout).toMatch(/^[0-9a-f]{16} +writing +451$/m);
  expect(JSON.parse((await cli("accesses", "one", "--json")).stdout)).toMatchObject([
    { path: "one", caller: "admin", action: "write", count: 1 },
  ]);
  const { stdout, stderr } = await cli("accesses", "--limit", "2");
  expect(stdout.trim().split("\n")).toHaveLength(3);
  expect(stderr).toMatch(/newest 2/);
});
