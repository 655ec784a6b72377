// Ending sessions, with two replicas of the console.
import { saveLogin } from "@signalbox/console/logins";
import { expect, onTestFinished, test } from "vitest";
import { startSecureApi } from "../access/secure-api.fixture.ts";
import { operatorOf } from "../cli/operator.fixture.ts";
import { operateSite } from "../site/operator.fixture.ts";
import { PASSWORD, serveConsole } from "./console.fixture.ts";

const site = await operateSite();
const [first, second] = [await serveConsole(site), await serveConsole(site)];
const { ok, run } = operatorOf(site);

const AS_THE_PAGE = { "content-type": "application/json", "x-signalbox-console": "1" };
const post = ({ url }, path: string, body: object, cookie = "") =>
  fetch(`${url}/api/${path}`, { method: "POST", headers: { ...AS_THE_PAGE, cookie }, body: JSON.stringify(body) });
const get = ({ url }, path: string, cookie: string) => fetch(`${url}/api/${path}`, { headers: { cookie } });
const cookiesOf = ({ headers }: Response) => headers.getSetCookie().map((line) => line.split(";")[0]);
const logIn = async (name: string) => cookiesOf(await post(first, "login", { name, password: PASSWORD }))[0];

/** Why a call is refused, or else its status. */
async function read(replica, cookie: string) {
  const response = await post(replica, "call/listOperations", {}, cookie);
  return response.status === 401 ? (await response.json()).message : response.status;
}

/** Resolves to the function that starts it again. */
async function stopApi() {
  await site.stopService("component-manager");
  let started: Promise<unknown> | undefined;
  async function start() {
    started ??= site.startService("component-manager", { listen: site.address });
    await started;
  }
  onTestFinished(async () => {
    await start();
    const cookie = await logIn("ada");
    for (const replica of [first, second]) await expect.poll(() => read(replica, cookie)).toBe(200);
  });
  return start;
}

test("a logout ends a copy of the cookie at each replica and after a restart, and no other session", async () => {
  const [cookie, other] = [await logIn("otto"), await logIn("otto")];
  const streams = await Promise.all([first, second].map((replica) => get(replica, "live", cookie)));
  expect(await read(second, cookie)).toBe(200);

  expect(await (await post(first, "logout", {}, cookie)).json()).toEqual({});
  for (const replica of [second, first]) expect(await read(replica, cookie)).toBe("You have logged out.");
  for (const stream of streams) expect(await stream.text()).toMatch(/^data: /);
  await first.restart();
  expect((await get(first, "live", cookie)).status).toBe(401);
  expect([await read(first, cookie), await read(first, other)]).toEqual(["You have logged out.", 200]);
  expect(await first.audited("/EndSession")).toContainEqual(
    expect.objectContaining({ requester: "otto", result: "OK" }),
  );
});

test("a stream ends at a replica that gets no other request", async () => {
  const cookie = await logIn("vera");
  const stream = await get(second, "live", cookie);
  await post(first, "logout", {}, cookie);
  expect(await stream.text()).toMatch(/^data: /);
});

test("a logout while the API is down holds at its replica, and reaches the others when the API is back", async () => {
  const cookie = await logIn("vera");
  const startApi = await stopApi();
  expect(await (await post(first, "logout", {}, cookie)).json()).toEqual({ unrecordedLogout: expect.any(String) });
  expect([await read(first, cookie), await read(second, cookie)]).toEqual(["You have logged out.", 502]);
  expect(await (await post(second, "call/listOperations", {}, cookie)).text()).toContain("The request was not sent");
  await startApi();
  await expect.poll(() => read(second, cookie)).toBe("You have logged out.");
});

test("the browser hands in a logout that its replica lost", async () => {
  const cookie = await logIn("vera");
  const startApi = await stopApi();
  const kept = cookiesOf(await post(first, "logout", {}, cookie)).find((each) => each.includes("-logout-"));
  await first.restart();
  await startApi();
  await expect.poll(() => read(second, cookie)).toBe(200);
  expect(await read(second, kept)).toBe("You are not logged in.");

  const answer = await get(second, "session", kept);
  expect(await answer.json()).toEqual({ hasLogins: true });
  expect(cookiesOf(answer)).toEqual([`${kept.split("=")[0]}=`]);
  await expect.poll(() => read(first, cookie)).toBe("You have logged out.");
});

test("an admin ends all of one person's sessions, and they can log in again", async () => {
  await saveLogin(first.loginsFile, "Tom", "viewer", PASSWORD);
  const [cookies, other] = [[await logIn("tom"), await logIn("tom")], await logIn("otto")];
  for (const _time of [1, 2]) {
    expect(await ok("console end-sessions tom")).toContain("the local login tom");
    for (const cookie of cookies) expect(await read(second, cookie)).toBe("An admin has ended your sessions.");
    cookies.push(await logIn("tom"));
    expect([await read(second, cookies.at(-1)), await read(second, other)]).toEqual([200, 200]);
  }
});

test("a new session key ends every session, and keeps the logins", async () => {
  const cookie = await logIn("ada");
  await ok(`console replace-session-key --file ${first.loginsFile}`);
  expect(await read(second, cookie)).toContain("the key that signs sessions was replaced");
  expect(await read(second, await logIn("ada"))).toBe(200);
  expect(await run("console replace-session-key --file misspelt.json")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("misspelt.json has no key"),
  });
});

test("the record of a logout is dropped once its session has long run out", async () => {
  const logOut = (sessionId: string, days: number) =>
    site.api.sessions.endSession({ sessionId, expiresAt: new Date(Date.now() + days * 86_400_000) });
  const [old, recent] = [crypto.randomUUID(), crypto.randomUUID()];
  await logOut(old, -2);
  await logOut(recent, 1);
  const { ended, version } = await site.api.sessions.listEndedSessions({ knownVersion: "" });
  expect(ended.map(({ sessionId }) => sessionId).filter((id) => id === old || id === recent)).toEqual([recent]);
  expect(await site.api.sessions.listEndedSessions({ knownVersion: version })).toMatchObject({ version, ended: [] });
});

test("over mutual TLS, a proxy may report a logout and no other client may", async () => {
  const secure = await startSecureApi();
  onTestFinished(secure.stop);
  const logOutAt = (client: string) =>
    secure
      .as(client, { requester: "vera", role: "viewer" })
      .sessions.endSession({ sessionId: crypto.randomUUID(), expiresAt: new Date() });
  await logOutAt("portal");
  await expect(logOutAt("viewer")).rejects.toThrow("only a proxy may report a logout");
  const { ended } = await secure.as("viewer").sessions.listEndedSessions({ knownVersion: "" });
  expect(ended).toMatchObject([{ name: "vera" }]);
});
