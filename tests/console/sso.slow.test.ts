import { createHmac } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readLogins, saveLogin } from "@signalbox/console/logins";
import { freePort } from "@signalbox/servers";
import { runCli } from "@signalbox/testing/site";
import { stringify } from "smol-toml";
import { describe, expect, onTestFinished, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { operateSite } from "../site/operator.fixture.ts";
import { hasChromium, launchBrowser, textOf } from "./browser.fixture.ts";
import { PASSWORD, serveConsole } from "./console.fixture.ts";
import { CLIENT_SECRET, startProvider } from "./provider.fixture.ts";

const site = await operateSite();
const port = await freePort();
const provider = await startProvider(site.servers.dir, `http://127.0.0.1:${port}`);

describe.skipIf(!hasChromium)("single sign-on in Chromium", async () => {
  if (!hasChromium) return void test.skip("chromium is not on PATH");
  const served = await serveConsole(site, { port, oidc: provider.settings });
  const newPage = await launchBrowser(served.url, provider.issuer);
  const { ok } = operatorOf(site);
  const one = await site.readySwitch();

  async function open(path = "/") {
    const { page } = await newPage();
    await page.goto(path);
    const button = (name: string) => page.getByRole("button", { name, exact: true });
    const begin = () => button("Log in with single sign-on").click();
    return {
      page,
      button,
      begin,
      async logInAs(account: string, claims: object) {
        provider.accounts.set(account, claims);
        await begin();
        await page.getByLabel("Account").fill(account);
        await button("Continue").click();
      },
      async logInLocally(name: string) {
        await page.getByLabel("Name").fill(name);
        await page.getByLabel("Password").fill(PASSWORD);
        await button("Log in").click();
      },
      async logOut() {
        await page.locator(".person").click();
        await button("Log out").click();
      },
      who: () => textOf(page.locator(".person")),
      problem: () => textOf(page.locator(".login").getByRole("alert")),
      notice: () => textOf(page.locator(".login").getByRole("status")),
      sessionCookies: async () => (await page.context().cookies()).filter(({ name }) => name.endsWith("-session")),
    };
  }

  test("leads back to the link that was opened, with the highest role, and acts in the person's name", async () => {
    const link = `/switch?id=${one.name}`;
    const { page, button, logInAs, who, logOut, notice } = await open(link);
    await logInAs("grace", { groups: ["staff", "network", "canteen"] });
    await who().toBe("sso:grace@example.com operator");
    expect(page.url()).toBe(served.url + link);

    await button("Pause…").click();
    await page.getByRole("dialog").getByLabel("Reason").fill("recabling");
    await button("Pause").click();
    await expect.poll(async () => (await site.show(one)).pause).toMatchObject({ by: "sso:grace@example.com" });
    await site.unpause(one);
    await logOut();
    await notice().toBe("You have logged out.");
  });

  test("works with groups in the ID token, a secret in a header, and no pushed request", async () => {
    onTestFinished(() => provider.configure());
    provider.configure({ inIdToken: true, takesPushed: false, authMethod: "client_secret_basic" });
    const { logInAs, who } = await open();
    await logInAs("lin", { groups: "network/leads" });
    await who().toBe("sso:lin@example.com admin");
  });

  test("keeps a person apart from a local login of the same name, when an admin ends their sessions", async () => {
    await saveLogin(served.loginsFile, "sam@example.com", "viewer", PASSWORD);
    const [remote, local] = [await open(), await open()];
    await remote.logInAs("sam", { groups: ["network"] });
    await local.logInLocally("sam@example.com");
    await remote.who().toBe("sso:sam@example.com operator");
    await local.who().toBe("sam@example.com viewer");

    await ok("console end-sessions sso:Sam@example.com");
    await remote.notice().toBe("An admin has ended your sessions.");
    await local.page.reload();
    await local.who().toBe("sam@example.com viewer");
    // The provider still knows the browser, and asks nothing.
    await remote.begin();
    await remote.who().toBe("sso:sam@example.com operator");
  });

  test("refuses a person with no mapped group, and one who denies consent", async () => {
    const stranger = await open();
    await stranger.logInAs("eve", { groups: ["canteen"] });
    await stranger.problem().toContain("sso:eve@example.com has no role here: none of your groups (canteen) is mapped");
    expect(await stranger.sessionCookies()).toEqual([]);

    const { page, begin, button, problem, sessionCookies } = await open("/rollouts");
    await begin();
    await button("Deny").click();
    await problem().toContain("cancelled or denied at the identity provider (access_denied: no consent)");
    expect([page.url(), await sessionCookies()]).toEqual([`${served.url}/rollouts`, []]);
  });

  test("refuses a callback that comes again, with or without the cookie of its attempt", async () => {
    const { page, begin, button, who, logOut, notice, problem, sessionCookies } = await open();
    provider.accounts.set("ray", { groups: ["staff"] });
    await begin();
    await page.getByLabel("Account").fill("ray");
    const attempt = (await page.context().cookies()).filter(({ name }) => name.includes("-sso-"));
    const callback = page.waitForRequest(/\/sso\/callback/);
    await button("Continue").click();
    await who().toContain("sso:ray");
    await logOut();
    await notice().toBe("You have logged out.");

    await page.goto((await callback).url());
    await problem().toContain("already used, or was not begun in this browser");
    await page.context().addCookies(attempt);
    await page.goto((await callback).url());
    await problem().toContain("has expired or was already used (invalid_grant");
    expect(await sessionCookies()).toEqual([]);
  });

  test.each([
    ["too late", { expiresAt: 1 }, "This login has expired, because it took over 10 minutes"],
    ["for another state", { state: "another" }, "was not begun in this browser"],
    ["for another nonce", { nonce: "another" }, 'unexpected ID Token "nonce" claim value'],
    ["for another PKCE verifier", { verifier: "a".repeat(43) }, "invalid_grant"],
  ])("refuses a callback that comes %s", async (_what, changes, cause) => {
    const { page, begin, button, problem, sessionCookies } = await open();
    provider.accounts.set("ray", { groups: ["staff"] });
    await begin();
    await page.getByLabel("Account").fill("ray");
    // The attempt is rewritten as the console would have signed it, which spares a wait of ten minutes.
    const cookie = (await page.context().cookies()).find(({ name }) => name.includes("-sso-"));
    const attempt = JSON.parse(Buffer.from(cookie.value.split(".")[0], "base64url").toString());
    const text = Buffer.from(JSON.stringify({ ...attempt, ...changes })).toString("base64url");
    const { session_key } = await readLogins(served.loginsFile);
    const signature = createHmac("sha256", `${session_key}.sso`).update(text).digest("base64").replace("=", "");
    await page.context().addCookies([{ ...cookie, value: encodeURIComponent(`${text}.${signature}`) }]);
    await button("Continue").click();
    await problem().toContain(cause);
    expect(await sessionCookies()).toEqual([]);
  });

  test("starts without the provider, says that it cannot be reached, and takes local logins", async () => {
    await provider.stop();
    onTestFinished(provider.start);
    await served.restart();
    const { begin, problem, logInLocally, who } = await open();
    await begin();
    await problem().toMatch(/cannot reach the identity provider at 127\.0\.0\.2:\d+: connect ECONNREFUSED/);
    await logInLocally("otto");
    await who().toBe("otto operator");
  });

  test("says that the client secret is refused, and takes a new one without a restart", async () => {
    const { client_secret_file } = provider.settings;
    onTestFinished(() => writeFile(client_secret_file, CLIENT_SECRET).then(() => provider.configure()));
    provider.configure({ secret: "the next secret" });
    const { begin, problem, logInAs, who } = await open();
    await begin();
    await problem().toContain("refuses the console's client id or secret (invalid_client");
    await writeFile(client_secret_file, "the next secret");
    await logInAs("kim", { groups: ["staff"] });
    await who().toBe("sso:kim@example.com viewer");
    expect(served.log()).not.toMatch(/the next secret|its %-signs/);
  });

  test("follows the role map without a restart, and keeps the last good one through a slip", async () => {
    const mapNetwork = (network: string) => served.configure({ oidc: { ...provider.settings, roles: { network } } });
    onTestFinished(() => served.configure().then(() => served.restart()));
    const { page, logInAs, begin, who, notice } = await open();
    await logInAs("max", { groups: ["network"] });
    await who().toBe("sso:max@example.com operator");
    await mapNetwork("veiwer");
    await expect.poll(served.log).toMatch(/oidc\.roles\.network: .*veiwer.*keeping its last good roles of groups/);
    await page.reload();
    await who().toBe("sso:max@example.com operator");

    await mapNetwork("viewer");
    await notice().toBe("Your session has ended, because the role of your group was changed.");
    await begin();
    await who().toBe("sso:max@example.com viewer");
  });

  test("a removal at the provider counts when the session runs out", async () => {
    onTestFinished(() => served.restart());
    await served.restart({ SIGNALBOX_CONSOLE__OIDC__SESSION_TIME: "1s" });
    const { logInAs, begin, notice, problem } = await open();
    await logInAs("max", { groups: ["network"] });
    await notice().toBe("Your session has run out.");
    provider.accounts.set("max", { groups: [] });
    await begin();
    await problem().toContain("puts you in no group");
  });

  test("a logout while the API is down says that it is not complete, until it is", async () => {
    const { logInLocally, who, logOut, notice, page } = await open();
    await logInLocally("vera");
    await who().toBe("vera viewer");
    await site.stopService("component-manager");
    await logOut();
    await notice().toContain("Your logout is not complete.");
    await page.reload();
    await notice().toContain("Your logout is not complete.");
    await site.startService("component-manager", { listen: site.address });
    await notice().toBe("You have logged out.");
  });
});

describe("`signalbox check`", () => {
  async function findings(changes: object) {
    const config = join(site.servers.dir, "check.toml");
    const signalbox = { console: { oidc: { ...provider.settings, ...changes } } };
    await writeFile(config, stringify({ listen_mode: "plaintext_http2", signalbox }));
    const { stdout } = await runCli(["check", "--config", config, "--data", join(site.servers.dir, "none"), "--json"]);
    const report = JSON.parse(stdout);
    expect(report.parts.map(({ part }) => part)).toContain("sso");
    return report.findings.filter(({ part }) => part === "sso").map(({ code, message }) => `${code}: ${message}`);
  }

  test("finds nothing in the right settings", async () => expect(await findings({})).toEqual([]));

  test.each([
    ["a CA that is left out", { ca_file: undefined }, /^providerUnreachable: .*certificate/],
    ["a wrong path in the issuer", { issuer: `${provider.issuer}/realms/x` }, /^providerMisconfigured: .*with 404/],
    ["a wrong client id", { client_id: "other" }, /^providerMisconfigured: .*client id or secret/],
    ["a wrong public URL", { public_url: "http://127.0.0.1:1" }, /^providerMisconfigured: .*redirect_uri/],
    ["no group with a role", { roles: {} }, /^settingsWarning: .*gives no group a role/],
    ["a missing secret", { client_secret_file: "absent" }, /^providerMisconfigured: .*cannot be read \(ENOENT\)/],
  ])("finds %s", async (_what, changes, finding) => {
    expect(await findings(changes)).toEqual([expect.stringMatching(finding)]);
  });

  test("finds a wrong secret at a provider that takes no pushed request", async () => {
    onTestFinished(() => provider.configure());
    provider.configure({ takesPushed: false, authMethod: "client_secret_basic", secret: "another" });
    expect(await findings({})).toEqual([expect.stringMatching(/^providerMisconfigured: .*client id or secret/)]);
  });
});
