// What every backend must do, seen through the bus.
import { connectBus, vaultClient } from "@signalbox/bus";
import {
  bmcLoginPath,
  importedLoginPath,
  nvosLoginPath,
  pendingBmcLoginPath,
  sitePasswordPath,
} from "@signalbox/model";
import { ListAccessesRequest, SeedOutcome } from "@signalbox/proto/internal";
import { createLogger } from "@signalbox/service";
import { startServers, type TestServers } from "@signalbox/testing";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasHashiCorp, login, rawClient, startHashiCorp, startVault } from "./vault.fixture.ts";

describe.each(["built-in", "hashicorp"])("the %s backend", (backend) => {
  describe.skipIf(backend === "hashicorp" && !hasHashiCorp)("with two replicas", () => {
    let vault: ReturnType<typeof vaultClient>;
    let raw: ReturnType<typeof rawClient>;
    let servers: TestServers;
    beforeAll(async () => {
      servers = await startServers();
      const hashiCorp = backend === "hashicorp" ? await startHashiCorp(servers.dir) : undefined;
      await Promise.all([1, 2].map(() => startVault(servers, hashiCorp?.settings())));
      vault = vaultClient(servers.bus);
      raw = rawClient(servers);
      return async () => {
        await hashiCorp?.stop();
        await servers.stop();
      };
    });

    /** With the service's own login to NATS. */
    async function busOf(service, as = service) {
      const { nats } = servers.settings(servers.loginsOf(service)).signalbox;
      const bus = await connectBus(nats, service, createLogger(as, "silent"));
      onTestFinished(bus.close);
      return bus;
    }
    const vaultOf = async (service) => vaultClient(await busOf(service));
    const accessesTo = async (request) => (await raw.listAccesses(ListAccessesRequest.create(request))).accesses;
    const summary = (accesses) => [...new Set(accesses.map(({ caller, action }) => `${caller} ${action}`))];

    test("S73 a login is stored, overwritten and deleted", async () => {
      const path = "machines/bmc/02:00:00:00:00:01/root";
      expect(await vault.read(path)).toBeUndefined();
      await vault.write(path, login("first"));
      await vault.write(path, login("second"));
      expect(await vault.read(path)).toEqual(login("second"));
      await vault.delete(path);
      await vault.delete(path);
      expect(await vault.read(path)).toBeUndefined();
      expect(await vault.list("machines/bmc/02:00:00:00:00:01/", "", 0)).toEqual([]);
    });

    test("odd text in paths and passwords stays as it is", async () => {
      const paths = ["rack 1", "a?b=c#d", "100%", "%2e%2e", "räck", "a+b", "it's", "dot."].map(
        (id) => `racks/${id}/token`,
      );
      const odd = (path) => ({ username: "", password: `"\\\0\n${path}🔑` });
      await Promise.all(paths.map((path) => vault.write(path, odd(path))));
      expect(await Promise.all(paths.map(vault.read))).toEqual(paths.map(odd));
      expect(await vault.list("racks/", "", 0)).toEqual(paths.toSorted());
    });

    test("a bad path fails alone", async () => {
      const bad = ["", "a//b", "../sys/policy", "/a", "a/", "a\0b", "x".repeat(1025)];
      const writes = await Promise.allSettled([...bad, "good"].map((path) => vault.write(path, login("x"))));
      expect(writes.map(({ status }) => status)).toEqual([...bad.map(() => "rejected"), "fulfilled"]);
      const reads = await Promise.allSettled([...bad, "good"].map(vault.read));
      expect(reads.map(({ value }) => value)).toEqual([...bad.map(() => undefined), login("x")]);
      expect(await vault.list("../", "", 0)).toEqual([]);
      expect(await vault.list("a\0", "", 0)).toEqual([]);
    });

    test("a login that is too large fails alone, before it is sent", async () => {
      const writes = [
        vault.write("size/huge", login("x".repeat(2 ** 21))),
        vault.write("size/fine", login("x".repeat(16_000))),
      ];
      await expect(writes[0]).rejects.toThrow(/larger than/);
      await writes[1];
      expect(await vault.list("size/", "", 0)).toEqual(["size/fine"]);
    });

    test("many large logins still travel", async () => {
      const paths = Array.from({ length: 100 }, (_, index) => `large/${index}`);
      await Promise.all(paths.map((path) => vault.write(path, login("x".repeat(16_000)))));
      expect((await Promise.all(paths.map(vault.read))).map(({ password }) => password.length)).toEqual(
        paths.map(() => 16_000),
      );
    });

    test("S23 seeding fills an empty path and never overwrites", async () => {
      await vault.write("seed/source", login("copied"));
      await vault.write("seed/blank", login(""));
      await vault.write("seed/full", login("kept"));
      const seed = (path, source) => vault.seed({ path: `seed/${path}`, sourcePath: source && `seed/${source}` });
      expect(
        await Promise.all([
          seed("a", "source"),
          seed("full", "source"),
          seed("b", "none"),
          seed("c", ""),
          seed("d", "blank"),
        ]),
      ).toEqual([
        SeedOutcome.COPIED,
        SeedOutcome.PRESENT,
        SeedOutcome.NO_SOURCE,
        SeedOutcome.NO_SOURCE,
        SeedOutcome.BAD_SOURCE,
      ]);
      expect(await vault.read("seed/a")).toEqual(login("copied"));
      expect(await vault.read("seed/full")).toEqual(login("kept"));
      expect(await vault.read("seed/d")).toBeUndefined();
    });

    test("of racing seeds, exactly one wins", async () => {
      const sources = Array.from({ length: 10 }, (_, index) => `race/${index}`);
      await Promise.all(sources.map((path) => vault.write(path, login(path))));
      const replies = await Promise.all(
        sources.map((sourcePath) => raw.seedLogins({ seeds: [{ path: "race/won", sourcePath }] })),
      );
      const winners = sources.filter((_, index) => replies[index].outcomes[0] === SeedOutcome.COPIED);
      expect(winners).toEqual([(await vault.read("race/won")).password]);
    });

    test("paths are listed in bytewise order, page by page", async () => {
      const paths = ["list/a", "list/a-1", "list/a/b", "list/a/c/d", "list/a0", "list/B", "list/é"].toSorted();
      await Promise.all([...paths, "listing"].map((path) => vault.write(path, login("x"))));
      const pages = [await vault.list("list/", "", 2)];
      while (pages.at(-1).length > 0) pages.push(await vault.list("list/", pages.at(-1).at(-1), 2));
      expect(pages.flat()).toEqual(paths);
      expect(await vault.list("list/a", "list/a/b", 0)).toEqual(["list/a/c/d", "list/a0"]);
    });

    test("the record says who read or changed which path, and holds no secret", async () => {
      const mac = "02:00:00:00:00:02";
      const path = importedLoginPath("bmc", mac, "one");
      const [manager, gateway] = [await vaultOf("component-manager"), await vaultOf("bmc-gateway")];
      await manager.write(path, login("hush"));
      for (let reads = 0; reads < 3; reads++) await gateway.read(path);
      await (await vaultOf("site-explorer")).seed({ path: bmcLoginPath(mac), sourcePath: path });
      await manager.delete(path);
      const accesses = await accessesTo({ pathPrefix: path });
      // A day may end between two reads.
      const total = (caller) =>
        accesses.filter((row) => row.caller === caller).reduce((sum, row) => sum + row.count, 0);
      expect(summary(accesses)).toEqual([
        "component-manager delete",
        "site-explorer read",
        "bmc-gateway read",
        "component-manager write",
      ]);
      expect(total("bmc-gateway")).toBe(3);
      expect(await accessesTo({ pathPrefix: path, beforeId: accesses[0].id, limit: 1 })).toEqual([accesses[1]]);
      expect(summary(await accessesTo({ pathPrefix: bmcLoginPath(mac) }))).toEqual(["site-explorer seed"]);
      expect(accesses.flatMap(Object.values).join()).not.toContain("hush");
    });

    test("a refusal rejects, is recorded, changes nothing, and fails nothing else in its batch", async () => {
      const mac = "02:00:00:00:00:03";
      const [bmc, nvos, imported] = [bmcLoginPath(mac), nvosLoginPath(mac), importedLoginPath("bmc", mac, "one")];
      await Promise.all([nvos, imported].map((path) => vault.write(path, login(path))));
      const [gateway, explorer] = [await vaultOf("bmc-gateway"), await vaultOf("site-explorer")];
      const outcomes = async (...calls) =>
        (await Promise.allSettled(calls)).map(({ value, reason }) => reason?.message ?? value);
      const refused = (what) => expect.stringContaining(` has no right to ${what} "${nvos}"`);

      const seeds = [nvos, imported].map((sourcePath) => explorer.seed({ path: bmc, sourcePath }));
      expect(await outcomes(...seeds)).toEqual([refused("copy"), SeedOutcome.COPIED]);
      expect(await outcomes(gateway.read(nvos), gateway.read(bmc))).toEqual([refused("read"), login(imported)]);
      const writes = [nvos, bmc].map((path) => gateway.write(path, login("new")));
      expect(await outcomes(...writes)).toEqual([refused("write"), undefined]);
      const deletes = [nvos, pendingBmcLoginPath(mac)].map(gateway.delete);
      expect(await outcomes(...deletes)).toEqual([refused("delete"), undefined]);
      await expect(gateway.create(nvos, login("new"))).rejects.toThrow("bmc-gateway has no right to create");
      await expect(gateway.list(nvos, "", 0)).rejects.toThrow("bmc-gateway has no right to list");
      await expect(gateway.read("a\0b")).rejects.toThrow("has no right to read");
      await expect(rawClient({ bus: await busOf("bmc-gateway") }).listKeys({})).rejects.toThrow("has no right to see");

      expect(summary(await accessesTo({ pathPrefix: nvos }))).toEqual([
        ...["list", "create", "delete", "write", "read"].map((action) => `bmc-gateway refused-${action}`),
        "admin write",
      ]);
      expect(summary(await accessesTo({ pathPrefix: bmc }))).toContain("site-explorer refused-seed");
      expect(await Promise.all([nvos, bmc].map(vault.read))).toEqual([login(nvos), login("new")]);
    });

    test("a service cannot ask under another's name", async () => {
      const impostor = vaultClient(await busOf("site-explorer", "bmc-gateway"));
      await expect(impostor.read(bmcLoginPath("02:00:00:00:00:04"))).rejects.toThrow(/permissions violation/i);
    });

    test("with a login that all share, a service keeps its name and its rights", async () => {
      const path = nvosLoginPath("02:00:00:00:00:05");
      const controller = vaultClient(await busOf("admin", "config-controller"));
      expect(await controller.read(path)).toBeUndefined();
      await expect(controller.delete(path)).rejects.toThrow("config-controller has no right to delete");
    });

    test.for(["bmc", "nvos"])("W02 a version of the %s password is created once, and then stays", async (family) => {
      const [manager, path] = [await vaultOf("component-manager"), sitePasswordPath(family, 1)];
      expect([await manager.create(path, login("first")), await manager.create(path, login("x"))]).toEqual([
        true,
        false,
      ]);
      await expect(manager.write(path, login("x"))).rejects.toThrow("has no right to write");
      await expect(manager.delete(path)).rejects.toThrow("has no right to delete");
      expect(await manager.read(path)).toEqual(login("first"));
    });
  });
});
