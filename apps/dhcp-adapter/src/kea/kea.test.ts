import { once } from "node:events";
import { appendFile, chmod, mkdtempDisposable, rename, truncate, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { checkSetUp, dropClass, isClassFile, isInForce } from "./config.ts";
import { controlAt } from "./control.ts";
import { liveLeases } from "./leases.ts";
import { refusalReader } from "./packet-log.ts";
import { openTail } from "./tail.ts";

const folder = await mkdtempDisposable(join(tmpdir(), "signalbox-kea-"));
afterAll(() => folder.remove());
const [A, B] = ["02:00:00:AA:BB:01", "02:00:00:AA:BB:02"];

describe("the packet log", () => {
  const record = (thread) => `2026-12-29 16:43:29.521 DEBUG [kea-dhcp4.packets/305.${thread}] DHCP4_PACKET_`;
  const received = (mac, { id = "4c", thread = 1, type = "DISCOVER" } = {}) =>
    `${record(thread)}RECEIVED [hwtype=1 ${mac.toLowerCase()}], cid=[no info], tid=0x${id}: DHCP${type} (type 1) received\n`;
  const dropped = ({ id = "4c", thread = 1 } = {}) =>
    `${record(thread)}DROP_0010 dropped as member of the special class 'DROP': msg_type=DHCPDISCOVER (1), transid=0x${id},\n`;
  const option = (text) => `options:\n  type=012, len=${String(text.length).padStart(3, "0")}: "${text}" (string)\n`;

  test.each([
    ["a discover", received(A) + dropped(), [A]],
    ["a renewal", received(A, { type: "REQUEST" }) + dropped(), [A]],
    ["a release, which asks for nothing", received(A, { type: "RELEASE" }) + dropped(), []],
    ["a client that is served", received(A), []],
    ["another packet's drop", received(A) + dropped({ id: "4d" }), []],
    ["two threads with one id", received(A) + received(B, { thread: 2 }) + dropped(), [A]],
    ["an imitation", received(A) + dropped() + option(`\n${received(B)}${dropped()}`), [A]],
    ["an imitated end of an option", option(`" (string)\n  type=001, len=000:\n${received(B)}${dropped()}`), []],
    ["a record right after an option", option("a\nb") + received(A) + dropped(), [A]],
  ])("shows who was refused, in pieces of any size: %s", (_, text, macs) => {
    expect(refusalReader()(text)).toEqual(macs);
    expect([...text].flatMap(refusalReader())).toEqual(macs);
  });

  test("is followed from its end, through a rotation and a truncation", async () => {
    const path = join(folder.path, "log");
    await writeFile(path, "old");
    const files: string[] = [];
    const tail = await openTail(path, () => {
      const index = files.push("") - 1;
      return (piece) => (files[index] += piece);
    });
    onTestFinished(tail.close);
    await appendFile(path, "one");
    await rename(path, `${path}.1`);
    await tail.read();
    await appendFile(`${path}.1`, " two");
    await writeFile(path, "three");
    await tail.read();
    await truncate(path);
    await appendFile(path, "four");
    await tail.read();
    expect(files).toEqual(["one two", "three", "four"]);
  });
});

test("only leases that hold are reported, and a MAC's newest comes last", () => {
  const lease = (n, more) => ({
    "ip-address": `192.0.2.${n}`,
    "hw-address": A.toLowerCase(),
    hostname: "tray",
    cltt: 1000,
    "valid-lft": 600,
    state: 0,
    ...more,
  });
  const listed = [
    lease(1, { cltt: 1001, hostname: "a b" }),
    lease(2, { "valid-lft": 0xffff_ffff }),
    lease(3, { "valid-lft": 100 }),
    lease(4, { state: 2 }),
    lease(5, { "hw-address": "" }),
  ];
  expect(liveLeases(listed, new Date(1_100_000))).toEqual([
    { mac: A, address: "192.0.2.2", hostname: "tray", expiresAt: undefined },
    { mac: A, address: "192.0.2.1", hostname: "", expiresAt: new Date(1_601_000) },
  ]);
});

test("a list is in force only as the adapter's own class, in whatever order it came", () => {
  const holds = (running, macs) => isInForce({ "client-classes": [running] }, dropClass(macs));
  expect([holds(dropClass([A, B]), [B, A]), holds(dropClass([]), [])]).toEqual([true, true]);
  expect([holds(dropClass([A]), []), holds({ name: "DROP" }, [])]).toEqual([false, false]);
});

test("a DROP class that the site wrote itself is not overwritten", () => {
  const classes = [{ name: "DROP" }, dropClass([A]), { name: "DROP", test: "member('x')" }, null];
  expect(classes.map((one) => isClassFile(JSON.stringify(one)))).toEqual([true, true, false, false]);
});

test.each([
  [{ severity: "INFO" }, "the severity DEBUG and the debuglevel 45"],
  [{ name: "kea-dhcp4" }, "Give the logger kea-dhcp4.packets"],
  [{ output_options: [{ output: "syslog" }] }, "writes to no file"],
  [{ output_options: [{ output: "/log", pattern: "%m\n" }] }, "Remove its pattern"],
  [{ output_options: [{ output: "/log", flush: false }] }, "and flush"],
])("a packet logger with %j is a mistake", (change, words) => {
  const logger = { name: "kea-dhcp4.packets", severity: "DEBUG", debuglevel: 45, output_options: [{ output: "/log" }] };
  const check = (one) => checkSetUp({ "client-classes": [dropClass([])], loggers: [one] }, ["lease4-get-page"], "/f");
  expect(check(logger)).toEqual({ packetLog: "/log" });
  expect(() => check({ ...logger, ...change })).toThrow(words);
});

test("a socket that is missing or forbidden says what to do", async () => {
  const path = join(folder.path, "socket");
  await expect(controlAt(path)("status-get")).rejects.toThrow("there is no such socket. Start Kea");

  await using server = createServer().listen(path);
  await once(server, "listening");
  await chmod(path, 0);
  // Root may use any socket, so the connection is begun as another user.
  const user = process.geteuid();
  process.seteuid(user || 65_534);
  const asking = controlAt(path)("status-get");
  process.seteuid(user);
  await expect(asking).rejects.toThrow("Run the adapter as Kea's user");
});
