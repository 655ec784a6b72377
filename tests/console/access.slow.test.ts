// Changing who may use the console of a running `up`, with the secrets of `init`.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { freePort } from "@signalbox/servers";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { stringify } from "smol-toml";
import { afterAll, describe, expect, test } from "vitest";
import { hasChromium, launchBrowser, textOf } from "./browser.fixture.ts";
import { startProvider } from "./provider.fixture.ts";

describe.skipIf(!hasChromium)("without a restart", async () => {
  if (!hasChromium) return void test.skip("chromium is not on PATH");
  const site = await simulatedSite({ racks: 1 });
  afterAll(() => site[Symbol.asyncDispose]());
  const listen = `127.0.0.1:${await freePort()}`;
  const provider = await startProvider(site.dir, `http://${listen}`);
  const [secrets, config] = [join(site.dir, "secrets"), join(site.dir, "sso.toml")];
  const mapGroups = (roles: object) =>
    writeFile(config, stringify({ signalbox: { console: { listen, oidc: { ...provider.settings, roles } } } }));
  const succeed = async (...args: string[]) => expect(await runCli(args)).toMatchObject({ status: 0 });
  const newPage = await launchBrowser(`http://${listen}`, provider.issuer);

  test("a group's role is changed and taken away, and a person is shut out", async () => {
    await mapGroups({ network: "admin" });
    await succeed("init", secrets);
    const running = await site.up("--config", config, "--secrets", secrets);
    const { pids } = await running.describe();
    const { page } = await newPage();
    const begin = () => page.getByRole("button", { name: "Log in with single sign-on" }).click();
    const who = () => textOf(page.locator(".person"));
    const notice = () => textOf(page.locator(".login").getByRole("status"));
    provider.accounts.set("max", { groups: ["network"] });
    await page.goto("/");
    await begin();
    await page.getByLabel("Account").fill("max");
    await page.getByRole("button", { name: "Continue" }).click();
    await who().toBe("sso:max@example.com admin");

    await mapGroups({ network: "viewer" });
    await notice().toBe("Your session has ended, because the role of your group was changed.");
    await begin();
    await who().toBe("sso:max@example.com viewer");

    await succeed("secrets", "deny", secrets, "sso:max@example.com", "--yes");
    await notice().toBe("An admin has shut you out of this site.");
    await begin();
    await textOf(page.locator(".login").getByRole("alert")).toBe("sso:max@example.com has been shut out of this site.");
    await succeed("secrets", "grant", secrets, "sso:max@example.com", "viewer", "--yes");
    await expect.poll(async () => (await page.request.get("/api/session")).json()).toHaveProperty("person");
    await page.reload();
    await who().toBe("sso:max@example.com viewer");

    await mapGroups({});
    await notice().toBe("Your session has ended, because the role of your group was changed.");
    await begin();
    await textOf(page.locator(".login").getByRole("alert")).toContain("none of your groups (network) is mapped");
    expect((await running.describe()).pids).toEqual(pids);
  });
});
