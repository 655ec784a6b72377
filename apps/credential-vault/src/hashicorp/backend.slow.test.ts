import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { ServiceUnavailable, vaultClient } from "@signalbox/bus";
import { bmcLoginPath, EXPECTED_LOGIN_PREFIX, nvosLoginPath, rackTokenPath } from "@signalbox/model";
import { SeedOutcome } from "@signalbox/proto/internal";
import { freePort } from "@signalbox/servers";
import { startServers, type TestServers } from "@signalbox/testing";
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { hasHashiCorp, login, startHashiCorp, startVault } from "../vault.fixture.ts";

const MAC = "02:00:00:0A:0B:0C";
const POLICY = `
path "secret/data/*" { capabilities = ["create", "read", "update"] }
path "secret/metadata/*" { capabilities = ["list", "delete"] }
path "secret/data/forbidden" { capabilities = ["deny"] }`;

/** What NICo's chart lets its own token do at the paths that Signalbox uses. */
const NICO_RIGHTS = {
  "data/*": "read list",
  "metadata/*": "list",
  "data/machines/*": "create read patch list update delete",
  "metadata/machines/*": "list delete",
  "data/switch_nvos/*": "create read patch list update delete",
  "metadata/switch_nvos/*": "read list delete",
  "data/racks/+/maintenance/access-token": "create update read",
  "metadata/racks/+/maintenance/access-token": "delete read",
};

describe.skipIf(!hasHashiCorp)("against a real HashiCorp Vault", () => {
  let servers: TestServers;
  let real: Awaited<ReturnType<typeof startHashiCorp>>;
  let vault: ReturnType<typeof vaultClient>;
  beforeAll(async () => {
    servers = await startServers();
    real = await startHashiCorp(servers.dir);
    await real.api("POST", "sys/policies/acl/signalbox", { policy: POLICY });
    vault = vaultClient(servers.bus);
    return async () => {
      await real.stop();
      await servers.stop();
    };
  });
  afterEach(() => vi.unstubAllEnvs());

  const limitedToken = async (options = {}) =>
    (await real.api("POST", "auth/token/create", { policies: ["signalbox"], ...options })).auth.client_token;

  test("S73 NICo's variables, paths and shape work both ways, and a delete leaves no version", async () => {
    vi.stubEnv("VAULT_ADDR", real.address);
    vi.stubEnv("VAULT_KV_MOUNT_LOCATION", "secret/");
    vi.stubEnv("VAULT_TOKEN", await limitedToken());
    vi.stubEnv("VAULT_CACERT", "");
    await using _ = await startVault(servers, { backend: "hashicorp" });
    await real.api("POST", `secret/data/machines/bmc/${MAC}/root`, { data: { UsernamePassword: login("theirs") } });
    expect(await vault.read(bmcLoginPath(MAC))).toEqual(login("theirs"));
    await vault.write(nvosLoginPath(MAC), login("ours"));
    expect((await real.api("GET", `secret/data/switch_nvos/${MAC}/admin`)).data.data).toEqual({
      UsernamePassword: login("ours"),
    });
    await vault.delete(nvosLoginPath(MAC));
    expect((await real.api("GET", `secret/metadata/switch_nvos/${MAC}/admin`)).status).toBe(404);
  });

  test("a secret of another shape, or one that the policy denies, fails alone", async () => {
    await using _ = await startVault(servers, real.settings({ token_file: await real.fileWith(await limitedToken()) }));
    await real.api("POST", "secret/data/other", { data: { password: "hush" } });
    const writes = await Promise.allSettled(["forbidden", "fine"].map((path) => vault.write(path, login("x"))));
    expect(writes.map(({ reason }) => reason?.message)).toEqual([
      expect.stringMatching(/403.*permission denied/),
      undefined,
    ]);
    const [other, forbidden, fine] = await Promise.allSettled(["other", "forbidden", "fine"].map(vault.read));
    expect(other.reason.message).toMatch(/not a UsernamePassword/);
    expect(forbidden.reason.message).toMatch(/permission denied/);
    expect(fine.value).toEqual(login("x"));
    await expect(vault.seed({ path: "forbidden", sourcePath: "fine" })).rejects.toThrow(/permission denied/);
    await expect(vault.seed({ path: "empty", sourcePath: "forbidden" })).rejects.toThrow(/permission denied/);
  });

  test("NICo's policy is refused with the rules that it lacks, and those of the manual are enough", async () => {
    await real.api("POST", "sys/mounts/secrets", { type: "kv-v2" });
    const rights = Object.entries(NICO_RIGHTS).map(([path, words]) => [
      `secrets/${path}`,
      { capabilities: words.split(" ") },
    ]);
    await real.api("POST", "sys/policies/acl/nico", { policy: JSON.stringify({ path: Object.fromEntries(rights) }) });
    const token_file = await real.fileWith(await limitedToken({ policies: ["nico", "extra"] }));
    await using _ = await startVault(servers, real.settings({ mount: "secrets", token_file }));
    const manual = await readFile(new URL("../../../../docs/credentials.md", import.meta.url), "utf8");
    const [, policy] = /```hcl\n([^`]+)/.exec(manual);
    const [dataRule, metadataRule] = policy.replace(/ +/g, " ").split("\n");
    const imported = `${EXPECTED_LOGIN_PREFIX}one`;

    // A new engine takes a moment to become version 2.
    await expect.poll(() => vault.read(imported).then(() => "readable")).toBe("readable");
    const refusal = await vault.write(imported, login("x")).catch((error) => error);
    expect(refusal.message).toContain(`its policy lacks the rule ${dataRule}`);
    // The API passes on the words of this kind of error, and hides those of any other.
    expect(refusal).toBeInstanceOf(ServiceUnavailable);
    await expect(vault.delete(imported)).rejects.toThrow(`its policy lacks the rule ${metadataRule}`);

    await real.api("POST", "sys/policies/acl/extra", { policy });
    await vault.write(imported, login("x"));
    expect(await vault.list(EXPECTED_LOGIN_PREFIX, "", 10)).toEqual([imported]);
    for (const path of [bmcLoginPath(MAC), nvosLoginPath(MAC), rackTokenPath("rack-01")]) {
      expect(await vault.seed({ path, sourcePath: imported })).toBe(SeedOutcome.COPIED);
      await vault.write(path, login("y"));
      expect(await vault.read(path)).toEqual(login("y"));
      await vault.delete(path);
    }
    await vault.delete(imported);
    expect(await vault.list("", "", 10)).toEqual([]);
  });

  test("a secret that someone soft-deleted reads as absent, and can be seeded", async () => {
    await using _ = await startVault(servers, real.settings());
    await Promise.all(["soft", "source"].map((path) => vault.write(path, login(path))));
    await real.api("DELETE", "secret/data/soft");
    expect(await vault.read("soft")).toBeUndefined();
    expect(await vault.seed({ path: "soft", sourcePath: "source" })).toBe(SeedOutcome.COPIED);
  });

  test("a wrong token, mount or engine is reported at start", async () => {
    await real.api("POST", "sys/mounts/old", { type: "kv", options: { version: "1" } });
    const start = (settings) => expect(startVault(servers, real.settings(settings))).rejects;
    await start({ token_file: await real.fileWith("wrong") }).toThrow(/check the login and the mount/);
    await start({ mount: "missing" }).toThrow(/mount missing/);
    await start({ mount: "old" }).toThrow(/not a KV version 2/);
  });

  test("X01 a Vault that is down, or has lost its engine, is an error and never an absent secret", async () => {
    const down = await startVault(servers, real.settings({ address: `http://127.0.0.1:${await freePort()}` }));
    await expect(vault.read("a")).rejects.toThrow(/cannot be reached/);
    await down.stop();
    await real.api("POST", "sys/mounts/brief", { type: "kv-v2" });
    await using _ = await startVault(servers, real.settings({ mount: "brief" }));
    await real.api("DELETE", "sys/mounts/brief");
    await expect(vault.read("a")).rejects.toThrow(/answered 404/);
  });

  test("a token is renewed before it expires", async () => {
    const token = await limitedToken({ ttl: "6s" });
    await using _ = await startVault(servers, real.settings({ token_file: await real.fileWith(token) }));
    await expect
      .poll(async () => (await real.api("POST", "auth/token/lookup", { token })).data.last_renewal_time, {
        interval: 200,
      })
      .toBeDefined();
  });

  test("a pod logs in with its service account, and again when its token is revoked", async () => {
    const account = { namespace: "signalbox", serviceaccount: { name: "vault", uid: randomUUID() } };
    const user = { username: "system:serviceaccount:signalbox:vault", uid: account.serviceaccount.uid };
    // Stands in for the one call that Vault makes to Kubernetes.
    const tokenReview = createServer((_, response) =>
      response.end(JSON.stringify({ status: { authenticated: true, user, audiences: ["vault"] } })),
    );
    await once(tokenReview.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void tokenReview.close().closeAllConnections());
    await real.api("POST", "sys/auth/kubernetes", { type: "kubernetes" });
    await real.api("POST", "auth/kubernetes/config", {
      kubernetes_host: `http://127.0.0.1:${tokenReview.address().port}`,
      disable_local_ca_jwt: true,
    });
    await real.api("POST", "auth/kubernetes/role/signalbox", {
      bound_service_account_names: "vault",
      bound_service_account_namespaces: "signalbox",
      audience: "vault",
      token_policies: "signalbox",
    });
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      sub: user.username,
      aud: ["vault"],
      iat: now,
      exp: now + 3600,
      "kubernetes.io": account,
    };
    const signed = [{ alg: "RS256" }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const signature = sign(
      "sha256",
      Buffer.from(signed),
      generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey,
    );
    const pod = {
      token_file: undefined,
      kubernetes_token_file: await real.fileWith(`${signed}.${signature.toString("base64url")}`),
    };

    await expect(startVault(servers, real.settings({ ...pod, kubernetes_role: "other" }))).rejects.toThrow(
      /login as other/,
    );
    await using _ = await startVault(servers, real.settings({ ...pod, kubernetes_role: "signalbox" }));
    await vault.write("pod", login("x"));
    await real.api("POST", "sys/leases/revoke-prefix/auth/kubernetes", { sync: true });
    await expect.poll(() => vault.read("pod"), { interval: 200 }).toEqual(login("x"));
  });
});
