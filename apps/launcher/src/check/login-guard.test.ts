import { mkdtempDisposable, readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createLoginGuard } from "./login-guard.ts";
import { found } from "./look.ts";
import { openMemory } from "./memory.ts";
import { sweep } from "./sweep.ts";

const attempt = (tray, password = "same") => ({
  port: "bmc",
  address: `127.0.1.${tray}`,
  login: { username: "root", password },
});
const range = (length) => Array.from({ length }, (_, index) => index);

/** Tries all at once. `answer` is what each device says. */
async function run(attempts, answer, memory = undefined) {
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

test("with a memory, a refused login is never sent again, and an account gets three in all", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-check-"));
  const file = join(folder.path, "refused");
  const sends = async (password, outcome = "refused") =>
    (await run([attempt(1, password)], () => outcome, openMemory(file))).sent.length;

  expect([await sends("secret-a"), await sends("secret-a"), await sends("secret-b")]).toEqual([1, 0, 1]);
  // A login that works starts the device's count again.
  expect([await sends("right", "accepted"), await sends("secret-a")]).toEqual([1, 1]);
  expect([await sends("secret-b"), await sends("secret-c"), await sends("secret-d")]).toEqual([1, 1, 0]);
  expect(await readFile(file, "utf8")).not.toContain("secret");
  expect((await stat(file)).mode & 0o077).toBe(0);
});

test("a file that is no memory is refused, unquoted and unchanged", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-check-"));
  const file = join(folder.path, "switches.csv");
  await writeFile(file, "root,secret\n");
  expect(() => openMemory(file)).toThrow(`${file} is not a file that --remember wrote; name a new one`);
  expect(await readFile(file, "utf8")).toBe("root,secret\n");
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
