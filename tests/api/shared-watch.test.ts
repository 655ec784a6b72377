// What watchers share, with real events on NATS and a table in memory that counts its reads.
import { LIFECYCLE_PREFIX } from "@signalbox/model";
import { startServers } from "@signalbox/testing";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { sharedWatch } from "../../packages/api/src/watch.ts";

const servers = await startServers();
afterAll(() => servers.stop());

function watchedTable(ids) {
  const versions = new Map(ids.map((id) => [id, 0]));
  const counts = { listings: 0, reads: 0, encodings: 0 };
  const faults = [];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const open = sharedWatch(servers.bus, {
    kind: "switch",
    perMessage: 2,
    async findIds() {
      counts.listings++;
      return [...versions.keys()];
    },
    async read(wanted) {
      if (faults.length > 0) throw faults.pop();
      counts.reads += wanted.length;
      return wanted.filter((id) => versions.has(id)).map((id) => [id, `${id}${versions.get(id)} `]);
    },
    matches: () => true,
    encode(found, rest) {
      counts.encodings += found.length;
      return Buffer.from(
        found.join("") + (rest ? `${rest.removedIds.map((id) => `-${id} `).join("")}${rest.synced}` : ""),
      );
    },
  });
  function change(id, version) {
    if (version) versions.set(id, version);
    else versions.delete(id);
    servers.bus.events.publish(`${LIFECYCLE_PREFIX}.switch.${id}.state`);
  }
  function watch() {
    const messages = open({}, stop.signal);
    onTestFinished(() => void messages.return());
    return async () => String((await messages.next()).value);
  }
  return { counts, faults, change, watch };
}

test("a hundred watchers cost one listing, and one read and one encoding for each change", async () => {
  const { counts, change, watch } = watchedTable(["a", "b", "c"]);
  const watchers = Array.from({ length: 100 }, watch);
  const nextOfAll = async () => [...new Set(await Promise.all(watchers.map((next) => next())))];
  expect([await nextOfAll(), await nextOfAll()]).toEqual([["a0 b0 false"], ["c0 true"]]);
  change("b", 1);
  expect(await nextOfAll()).toEqual(["b1 true"]);
  expect(counts).toEqual({ listings: 1, reads: 4, encodings: 4 });
});

test("a watcher that does not read holds nobody up, and then gets only the newest of what it missed", async () => {
  const { change, watch } = watchedTable(["a", "b"]);
  const [slow, quick] = [watch(), watch()];
  await Promise.all([slow(), quick()]);
  for (const version of [1, 2, 3]) {
    change("a", version);
    expect(await quick()).toBe(`a${version} true`);
  }
  change("b");
  expect([await quick(), await slow()]).toEqual(["-b true", "a3 -b true"]);
});

test("a read that fails ends the watches that waited for it, and a new watch works", async () => {
  const { faults, change, watch } = watchedTable(["a"]);
  const next = watch();
  await next();
  faults.push(new Error("no database"));
  change("a", 1);
  await expect(next()).rejects.toThrow("no database");
  expect(await watch()()).toBe("a1 true");
});
