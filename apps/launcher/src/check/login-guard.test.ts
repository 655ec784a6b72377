import { mkdtempDisposable, readdir, readFile, stat, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { createLoginGuard } from "./login-guard.ts";
import { found } from "./look.ts";
import { openMemory } from "./memory.ts";
import { sweep } from "./sweep.ts";

const attempt = (tray, password = "same") => ({
  port: "bmc",
  address: `127.0.1.${tray}`,
  login: { username: "root", password },
  tray: `tray-${tray}`,
});
const range = (length) => Array.from({ length }, (_, index) => index);

const NO_MEMORY = { objection() {}, begin() {}, end() {} };

/** Tries all at once. `answer` is what each device says. */
async function run(attempts, answer, memory = NO_MEMORY) {
  const guard = createLoginGuard(memory);
  const sent = [];
  let [underWay, mostAtOnce] = [0, 0];
  const results = await Promise.all(
    attempts.map((one) =>
      guard(one, async () => {
        sent.push(one);
        mostAtOnce = Math.max(mostAtOnce, ++underWay);
        await setImmediate();
        underWay--;
        return { outcome: answer(one) };
      }),
    ),
  );
  return { sent, mostAtOnce, withheld: results.filter((one) => one.withheld) };
}

test.each(["refused", "unknown"])("a password whose logins end %s goes to three trays of 200", async (outcome) => {
  const { sent, withheld } = await run(
    range(200).map((tray) => attempt(tray)),
    () => outcome,
  );
  expect([sent.length, withheld.length]).toEqual([3, 197]);
});

test("a column of passwords that has slipped by a row costs six refusals", async () => {
  const { sent } = await run(
    range(200).map((tray) => attempt(tray, `own-${tray}`)),
    () => "refused",
  );
  expect(sent).toHaveLength(6);
});

test("a right password soon goes to many trays at once, and a few that refuse it stop nothing", async () => {
  const isOdd = ({ address }) => address.endsWith("7");
  const { sent, mostAtOnce } = await run(
    range(200).map((tray) => attempt(tray)),
    (one) => (isOdd(one) ? "refused" : "accepted"),
  );
  expect(sent).toHaveLength(200);
  expect(mostAtOnce).toBeGreaterThan(30);
});

test("one rack's wrong password does not keep another's from being tried", async () => {
  const attempts = range(18).map((tray) => attempt(tray, tray < 9 ? "wrong" : "right"));
  const { sent } = await run(attempts, ({ login }) => (login.password === "right" ? "accepted" : "refused"));
  expect(sent.map(({ login }) => login.password).sort()).toEqual([
    ...Array(9).fill("right"),
    ...Array(3).fill("wrong"),
  ]);
});

test("an account gets one login, however many rows lead to it", async () => {
  const { sent } = await run([attempt(1, "a"), attempt(1, "b")], () => "refused");
  expect(sent).toHaveLength(1);
});

describe("from one run to the next", () => {
  async function newState() {
    const state = await mkdtempDisposable(join(tmpdir(), "signalbox-check-"));
    onTestFinished(() => state.remove());
    const folder = join(state.path, "signalbox", "logins");
    const open = () => openMemory({ XDG_STATE_HOME: state.path });
    const once = (password, outcome = "refused", more = {}) =>
      run([{ ...attempt(1, password), ...more }], () => outcome, open());
    const sends = async (...args) => (await once(...args)).sent.length;
    const files = async () => (await readdir(folder)).map((name) => join(folder, name));
    return { path: state.path, open, once, sends, files };
  }

  test("a refused login is not sent again, and an account gets three failures until one works", async () => {
    const { sends, files } = await newState();
    expect([await sends("secret-a"), await sends("secret-a"), await sends("right", "accepted")]).toEqual([1, 0, 1]);
    expect(await files()).toEqual([]);
    expect([await sends("secret-a"), await sends("b", "unknown"), await sends("b", "unknown")]).toEqual([1, 1, 1]);
    expect(await sends("c")).toBe(0);
    const [file] = await files();
    expect(file + (await readFile(file, "utf8"))).not.toMatch(/secret|root/);
    expect((await stat(file)).mode & 0o077).toBe(0);
  });

  test("a refusal is forgotten after a day, or once the tray has become a switch", async () => {
    const { sends, files } = await newState();
    await sends("a");
    const age = async (hours) => utimes((await files())[0], 0, Date.now() / 1000 - hours * 3600);
    await age(23);
    expect(await sends("a")).toBe(0);
    await age(25);
    expect([await sends("a"), await sends("a", "accepted", { tray: "its-id" })]).toEqual([1, 1]);
  });

  test("runs that are killed, or under way, before an answer count too", async () => {
    const { open, sends } = await newState();
    for (let runs = 0; runs < 3; runs++) void createLoginGuard(open())(attempt(1), () => new Promise(() => {}));
    expect(await sends("same")).toBe(0);
  });

  test("where nothing can be noted, nothing is sent", async () => {
    const { path, once } = await newState();
    await writeFile(join(path, "signalbox"), "");
    expect(await once("a")).toMatchObject({
      sent: [],
      withheld: [{ withheld: "notTried", why: expect.stringContaining("XDG_STATE_HOME") }],
    });
  });
});

test.each([
  ["a dead network is given up", () => true, (asked) => asked < 300],
  ["a dead hall is not taken for one", (tray) => tray < 5000, (asked) => asked === 10_008],
])("%s", async (_case, isDead, isRight) => {
  let asked = 0;
  const looks = await sweep(range(10_008), { code: "bmcUnreachable", port: "BMC" }, async (tray) => {
    asked++;
    return isDead(tray) ? found("bmcUnreachable", "silent") : { findings: [] };
  });
  expect(asked).toSatisfy(isRight);
  expect([...looks.values()].filter(({ findings }) => findings[0]?.code === "notTried")).toHaveLength(10_008 - asked);
});
