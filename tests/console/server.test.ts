import { readFile } from "node:fs/promises";
import { request as httpRequest } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { removeLogin, saveLogin } from "@signalbox/console/logins";
import { describe, expect, onTestFinished, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { operateSite } from "../site/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";
import { PASSWORD, serveConsole } from "./console.fixture.ts";

const site = await operateSite();
const served = await serveConsole(site);
const one = await site.readySwitch();
const PAUSE = { switch: one.id, reason: "recabling" };
const AS_THE_PAGE = { "content-type": "application/json", "x-signalbox-console": "1" };

const post = (path: string, body: unknown, cookie = "", headers: object = AS_THE_PAGE) =>
  fetch(`${served.url}/api/${path}`, { method: "POST", headers: { ...headers, cookie }, body: JSON.stringify(body) });
const logIn = (name: string, password = PASSWORD) => post("login", { name, password });
const cookieOf = async (name: string) => (await logIn(name)).headers.getSetCookie()[0].split(";")[0];
const read = async (cookie: string) => (await post("call/explainSwitch", { switch: one.id }, cookie)).status;
const answer = async (response: Response) => [response.status, (await response.json()).message];
const [viewer, operator] = [await cookieOf("vera"), await cookieOf("otto")];

describe("logging in", () => {
  test("sets a cookie that no script reads and no other site sends", async () => {
    const response = await logIn(" ADA ");
    expect(await response.json()).toEqual({ person: { name: "ada", role: "admin" } });
    expect(response.headers.get("set-cookie")).toMatch(/; HttpOnly; SameSite=Strict$/);
  });

  test("marks the cookie Secure when the page came over HTTPS", async () => {
    const headers = { ...AS_THE_PAGE, origin: served.url.replace("http", "https") };
    const response = await post("login", { name: "ada", password: PASSWORD }, "", headers);
    expect(response.headers.get("set-cookie")).toContain("; Secure");
  });

  test("answers a wrong password and an unknown name alike, and keeps no password", async () => {
    // The log is in order, so every earlier refusal is in it once this login is.
    await saveLogin(served.loginsFile, "lena", "viewer", PASSWORD);
    await logIn("lena");
    await expect.poll(served.log).toContain('"lena"');
    for (const response of [await logIn("ada", "not the password"), await logIn(PASSWORD)]) {
      expect(await answer(response)).toEqual([403, "The name or the password is wrong."]);
      expect(response.headers.getSetCookie()).toEqual([]);
    }
    await expect
      .poll(() =>
        served
          .log()
          .split('"lena"')[1]
          .match(/refused a login/g),
      )
      .toHaveLength(2);
    expect(served.log() + (await readFile(served.loginsFile, "utf8"))).not.toMatch(/of some length|not the password/);
  });

  test("allows ten attempts at a name, however it is spelt", async () => {
    const tooMany = [429, "Too many attempts. Try again in a minute."];
    const ten = await Promise.all(Array.from({ length: 10 }, () => logIn("eve").then(answer)));
    expect(ten).not.toContainEqual(tooMany);
    expect(await answer(await logIn(" EVE"))).toEqual(tooMany);
  });

  test.each([[{}], [{ name: "ada", password: ["x"] }], [null]])("refuses %j", async (body) => {
    expect(await answer(await post("login", body))).toEqual([400, "Give a name and a password."]);
  });
});

describe("a session", () => {
  test("is needed for any data", async () => {
    expect(await read("")).toBe(401);
    expect((await fetch(`${served.url}/api/live`)).status).toBe(401);
    expect(await read(viewer)).toBe(200);
  });

  test("cannot be given another name, or a later end", async () => {
    const [, signed] = /=([^.]+)/.exec(viewer);
    const session = JSON.parse(Buffer.from(signed, "base64url").toString());
    const readWith = (changes: object) =>
      read(viewer.replace(signed, Buffer.from(JSON.stringify({ ...session, ...changes })).toString("base64url")));
    expect(await readWith({})).toBe(200);
    expect(await readWith({ name: "ada" })).toBe(401);
    expect(await readWith({ expiresAt: session.expiresAt + 1 })).toBe(401);
  });

  test.each([
    ["a new password", () => saveLogin(served.loginsFile, "tom", "viewer", `${PASSWORD}!`)],
    ["the login's removal", () => removeLogin(served.loginsFile, "tom")],
  ])("ends with %s, and so does its stream", async (_what, revoke) => {
    await saveLogin(served.loginsFile, "tom", "viewer", PASSWORD);
    const cookie = await cookieOf("tom");
    const stream = await fetch(`${served.url}/api/live`, { headers: { cookie } });
    await revoke();
    expect(await stream.text()).toMatch(/^data: /);
    expect(await read(cookie)).toBe(401);
  });

  test("leaves the browser at logging out", async () => {
    const response = await post("logout", {}, await cookieOf("vera"));
    expect(response.headers.get("set-cookie")).toContain(`${viewer.split("=")[0]}=; Max-Age=0`);
  });
});

describe("a call", () => {
  test("has only the person's role, whatever headers come with it", async () => {
    const earlier = (await served.audited("SwitchService")).length;
    const claims = { ...AS_THE_PAGE, "x-signalbox-role": "admin", "x-signalbox-requester": "ada" };
    expect((await post("call/pauseSwitch", PAUSE, viewer, claims)).status).toBe(403);
    const wipe = { filter: { switches: [one.id] } };
    expect((await post("call/decommissionSwitches", wipe, operator, claims)).status).toBe(403);
    const entries = await served.audited("SwitchService");
    expect(entries.slice(0, entries.length - earlier)).toMatchObject([
      { requester: "otto", role: "operator", result: "PERMISSION_DENIED" },
      { requester: "vera", role: "viewer", result: "PERMISSION_DENIED" },
    ]);
  });

  test("from another site cannot act, even with the cookie", async () => {
    for (const headers of [
      { "content-type": "text/plain" },
      { "content-type": "application/x-www-form-urlencoded" },
      { "content-type": "application/json" },
      { ...AS_THE_PAGE, "sec-fetch-site": "cross-site" },
      { ...AS_THE_PAGE, "sec-fetch-site": "same-site" },
    ]) {
      for (const path of ["call/pauseSwitch", "login", "logout"]) {
        const refused = await post(path, PAUSE, operator, headers);
        expect(await answer(refused)).toEqual([403, "Only the console's own page may ask this."]);
      }
    }
    const address = `${served.url}/api/call/pauseSwitch`;
    expect((await fetch(`${address}?${new URLSearchParams(PAUSE)}`, { headers: { cookie: operator } })).status).toBe(
      404,
    );
    const asking = { origin: "http://127.0.0.1:1", "access-control-request-method": "POST" };
    const preflight = await fetch(address, { method: "OPTIONS", headers: asking });
    expect(preflight.headers.get("access-control-allow-origin")).toBeNull();
    expect((await site.show(one)).pause).toBeUndefined();

    expect((await post("call/pauseSwitch", PAUSE, operator)).status).toBe(200);
    expect((await site.show(one)).pause).toMatchObject({ by: "otto" });
    await site.unpause(one);
  });

  test.each([
    ["getAllExpectedSwitches", {}, 404],
    ["explainSwitch", { switch: "no-such-switch" }, 404],
    ["listOperations", { pageSize: "many" }, 400],
    ["resumeSwitches", { filter: { switches: 7 } }, 400],
    ["explainSwitch", null, 400],
  ])("to %s with %j gets %i", async (name, body, status) => {
    expect((await post(`call/${name}`, body, operator)).status).toBe(status);
  });
});

test("the page may load only its own files, and may not be framed", async () => {
  const policy = (await fetch(served.url)).headers.get("content-security-policy").split(";");
  expect(policy).toEqual(expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]));
  expect(policy.filter((directive) => !/^\S+ '(self|none|script)'$/.test(directive))).toEqual([]);
});

test("a session outlives a restart, but not its time", async () => {
  onTestFinished(() => served.stop().then(() => served.start()));
  await served.stop();
  await served.start({ SIGNALBOX_CONSOLE__SESSION_TIME: "1s" });
  const brief = await cookieOf("ada");
  await expect.poll(() => read(brief)).toBe(401);
  expect(await read(viewer)).toBe(200);
});

describe("limits", () => {
  /** Sends the headers of a call, and none of its body. */
  function announce(name: string, cookie: string, length: number) {
    const headers = { ...AS_THE_PAGE, cookie, "content-length": length };
    const request = httpRequest(`${served.url}/api/call/${name}`, { method: "POST", headers, agent: false });
    request.on("error", () => {}).flushHeaders();
    onTestFinished(() => void request.destroy());
    const answered = new Promise((resolve) =>
      request.on("response", async (response) => resolve([response.statusCode, (await json(response)).message])),
    );
    return { request, answered };
  }

  test("a body is limited by call and role before it is read, and counted before it is parsed", async () => {
    const tooLarge = (mib: number) => [413, `The request is larger than ${mib} MiB.`];
    expect(await announce("pauseSwitch", operator, 2 ** 23 + 1).answered).toEqual(tooLarge(8));
    expect(await announce("startRollout", viewer, 2 ** 23 + 1).answered).toEqual(tooLarge(8));
    expect(await announce("startRollout", operator, 41 * 2 ** 20).answered).toEqual(tooLarge(40));
    expect(await answer(await post("call/listOperations", { ids: Array(200_000).fill("") }, viewer))).toEqual([
      413,
      "The request has more than 200000 keys and values.",
    ]);
  });

  test("one person's large requests at once are limited, and keep nobody else out", async () => {
    const large = (cookie: string) =>
      post("call/explainSwitch", { switch: one.id, padding: "x".repeat(70_000) }, cookie);
    const stalled = [1, 2, 3].map(() => announce("explainSwitch", viewer, 2 ** 20));
    expect(await Promise.race(stalled.map(({ answered }) => answered))).toEqual([
      429,
      "Too many large requests at once. The limit for one person is 2.",
    ]);
    expect([await read(viewer), (await large(operator)).status]).toEqual([200, 200]);
    for (const { request } of stalled) request.destroy();
    await expect.poll(async () => (await large(viewer)).status).toBe(200);
  });

  test("one person's open pages are limited, and keep nobody else out", async () => {
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const open = (cookie: string, signal = stop.signal) =>
      fetch(`${served.url}/api/live`, { headers: { cookie }, signal });
    const first = new AbortController();
    const pages = await Promise.all([open(viewer, first.signal), ...Array.from({ length: 63 }, () => open(viewer))]);
    expect(await answer(await open(viewer))).toEqual([429, "Too many pages are open. The limit for one person is 64."]);
    expect((await open(operator)).status).toBe(200);
    first.abort();
    await expect.poll(async () => (await open(viewer)).status).toBe(200);
    expect(pages.every(({ ok }) => ok)).toBe(true);
  });
});

test("X37 an open page learns that a rack is paused, although a leak hides that from its attention", async () => {
  const { rackId } = one.spec;
  await operatorOf(site).ok(`rack health-report add ${rackId} --source building --alert BmsLeakDetectRack -y`);
  const page = await fetch(`${served.url}/api/live`, { headers: { cookie: operator } });
  const lines = createInterface(Readable.fromWeb(page.body));
  onTestFinished(() => lines.input.destroy());
  let row: object | undefined;
  lines.on("line", (line) => {
    const update = line && JSON.parse(line.slice("data: ".length));
    row = update.changes?.racks.rows.find(({ id }) => id === rackId) ?? row;
  });
  await eventually(async () => row, { trouble: { isLeak: true } });
  await site.api.racks.pauseRack({ rackId, reason: "mopping" });
  await eventually(async () => row, { trouble: { isLeak: true }, paused: true });
});
