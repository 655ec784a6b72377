import { firmwareTokenPath } from "@signalbox/model";
import { CredentialCreationRequest, CredentialDeletionRequest } from "@signalbox/proto/forge";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type Api, aSwitch, bmcMac, outcomeOf, startApi } from "./api.fixture.ts";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
beforeEach(() => api.clear());
afterAll(() => api.stop());

type Request = Partial<CredentialCreationRequest>;
const create = (request: Request) =>
  outcomeOf(api.forge.createCredential(CredentialCreationRequest.create({ password: "secret", ...request })));
const remove = (request: Request) => outcomeOf(api.forge.deleteCredential(CredentialDeletionRequest.create(request)));

const BMC_ROOT = { credentialType: "RootBmcByMacAddress", macAddress: bmcMac(1).toLowerCase() } as const;
const TOKEN = { credentialType: "FirmwareArtifactAccessToken", credentialName: "../nvidia portal" } as const;

test("a BMC's login is stored at NICo's path, overwritten and deleted", async () => {
  const stored = () => api.vault.read(`machines/bmc/${bmcMac(1)}/root`);
  await create(BMC_ROOT);
  expect(await stored()).toEqual({ username: "root", password: "secret" });
  await create({ ...BMC_ROOT, username: "admin", password: "newer" });
  expect(await stored()).toEqual({ username: "admin", password: "newer" });
  await remove(BMC_ROOT);
  expect(await stored()).toBeUndefined();
});

test.each([
  ["storing", create],
  ["deleting", remove],
])("%s a BMC's login has that BMC explored again", async (_, change) => {
  await api.import([aSwitch(1), aSwitch(2)]);
  await api.rows("update site.explorations set due_at = null");
  await change(BMC_ROOT);
  expect(await api.rows("select bmc_mac from site.explorations where due_at <= now()")).toEqual([
    { bmc_mac: bmcMac(1) },
  ]);
});

test("the site-wide password has no user name, and deleting it stores an empty one", async () => {
  await create({ credentialType: "SiteWideBmcRoot", username: "ignored" });
  expect(await api.vault.read("machines/bmc/site/root")).toEqual({ username: "", password: "secret" });
  await remove({ credentialType: "SiteWideBmcRoot" });
  expect(await api.vault.read("machines/bmc/site/root")).toEqual({ username: "", password: "" });
});

test("a firmware token is stored under any name, and deleted", async () => {
  await create(TOKEN);
  expect((await api.vault.read(firmwareTokenPath(TOKEN.credentialName)))?.password).toBe("secret");
  await remove(TOKEN);
  expect(await api.vault.list("", "", 10)).toEqual([]);
});

test.each<[string, Request]>([
  ["INVALID_ARGUMENT: mac_address: is required", { ...BMC_ROOT, macAddress: undefined }],
  ["INVALID_ARGUMENT: password: is required", { ...BMC_ROOT, password: "" }],
  ["INVALID_ARGUMENT: credential_name: is required", { ...TOKEN, credentialName: "" }],
  ["INVALID_ARGUMENT: password: is required", { ...TOKEN, password: "" }],
  ["INVALID_ARGUMENT: credential_type: HostBMC", {}],
  ["INVALID_ARGUMENT: credential_type: DPUBMC", { credentialType: "DPUBMC" }],
  ["INVALID_ARGUMENT: credential_type: BmcForge", { ...BMC_ROOT, credentialType: "BmcForgeAdminByMacAddress" }],
  ["UNIMPLEMENTED: credential_type: UFM", { credentialType: "UFM" }],
  ["NOT_FOUND: credential_type", { credentialType: "UNRECOGNIZED" }],
])("creating is refused with %s", async (refusal, request) => {
  expect(await create(request)).toMatch(refusal);
  expect(await api.vault.list("", "", 10)).toEqual([]);
});

test("deleting a BMC's login needs its MAC, and deleting another kind does nothing", async () => {
  await create(BMC_ROOT);
  expect(await remove({ ...BMC_ROOT, macAddress: undefined })).toBe("INVALID_ARGUMENT: mac_address: is required");
  expect(await remove({ ...BMC_ROOT, credentialType: "HostBMC" })).toBe("OK");
  expect(await api.vault.list("", "", 10)).toHaveLength(1);
});
