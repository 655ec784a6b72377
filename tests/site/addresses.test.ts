import { status } from "@grpc/grpc-js";
import { Lease, MaintenanceAction } from "@signalbox/proto/api";
import { ExpectedSwitch } from "@signalbox/proto/forge";
import { describe, expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const site = await operateSite();
const { api, importRacks, until, ask } = site;
const has = (text: string) => expect.stringContaining(text);
const withEntry = (rack, one, changes: object) => ({
  ...rack,
  switches: [{ ...one, entry: { ...one.entry, ...changes } }],
});
const lease = (mac: string, address: string, expiresAt?: Date) =>
  api.dhcp.reportLeases({ server: "test", leases: [Lease.create({ mac, address, expiresAt })] });

describe.concurrent("X33 an address belongs to one port of one switch", () => {
  test.each([
    ["NVOS address as its own", (b) => ({ nvos_ip_address: b.nvosIp })],
    ["BMC address as its own", (b) => ({ bmc_ip_address: b.bmcIp })],
    ["BMC address for its NVOS", (b) => ({ nvos_ip_address: b.bmcIp })],
    ["address, spelt as IPv6", (b) => ({ nvos_ip_address: ` ::FFFF:${b.nvosIp} ` })],
  ])("a row that has another switch's %s is refused, in one file and against the records", async (_, changes) => {
    const rack = await site.newRack(2);
    const [a, b] = rack.switches;
    const wrong = withEntry(rack, a, changes(b.spec));
    await expect(importRacks({ ...rack, switches: [b, ...wrong.switches] })).rejects.toMatchObject(
      refusal(status.INVALID_ARGUMENT, new RegExp(`^${a.name}: .*_ip_address: .* already declared by .*${b.name}`)),
    );
    await importRacks({ ...rack, switches: [b] });
    await expect(importRacks(wrong)).rejects.toMatchObject(
      refusal(status.ALREADY_EXISTS, new RegExp(`^${a.name}: .*${b.name}`)),
    );
  });

  test("NICo's own methods refuse it too, and so they do one address for both ports", async () => {
    const rack = await site.newRack(2);
    const [a, b] = rack.switches;
    await importRacks({ ...rack, switches: [b] });
    const message = (changes: object) => ExpectedSwitch.fromJSON({ ...a.entry, rack_id: { id: rack.id }, ...changes });
    const taken = refusal(status.ALREADY_EXISTS, b.name);
    await expect(api.forge.addExpectedSwitch(message({ bmc_ip_address: b.spec.bmcIp }))).rejects.toMatchObject(taken);
    await api.forge.addExpectedSwitch(message({}));
    await expect(api.forge.updateExpectedSwitch(message({ nvos_ip_address: b.spec.nvosIp }))).rejects.toMatchObject(
      taken,
    );
    await expect(api.forge.updateExpectedSwitch(message({ nvos_ip_address: a.spec.bmcIp }))).rejects.toMatchObject(
      refusal(status.INVALID_ARGUMENT, "is this switch's BMC address"),
    );
  });

  test("of two imports at once that give one address to two switches, one is refused", async () => {
    const rack = await site.newRack(2);
    const imports = rack.switches.map((one) =>
      importRacks(withEntry(rack, one, { nvos_ip_address: rack.switches[0].spec.nvosIp })),
    );
    expect((await Promise.allSettled(imports)).map((result) => result.status).sort()).toEqual([
      "fulfilled",
      "rejected",
    ]);
  });

  test("a lease of another switch's fixed address puts both in doubt at once, until it moves on", async () => {
    const rack = await site.newRack(2);
    const [a, b] = rack.switches;
    delete a.entry.nvos_ip_address;
    await lease(a.spec.nvosMac, a.spec.nvosIp);
    await importRacks(rack);
    for (const one of rack.switches) await until(one, { usable: true });

    await lease(a.spec.nvosMac, `::ffff:${b.spec.nvosIp}`);
    for (const [one, other] of [
      [a, b],
      [b, a],
    ]) {
      expect(await ask(one, MaintenanceAction.CERTIFICATE)).toMatchObject({
        code: "inDoubt",
        refusal: has(other.name),
      });
      expect(await site.show(one)).toMatchObject({
        attention: "doubt",
        explanation: { code: "addressShared", needsOperator: true },
      });
    }
    await lease(a.spec.nvosMac, a.spec.nvosIp);
    for (const one of rack.switches) await site.succeeds((await ask(one, MaintenanceAction.CERTIFICATE)).operation);
  });

  test("a BMC whose address two switches have is sent neither's login", async () => {
    const rack = await site.newRack(2);
    const [a, b] = rack.switches;
    delete a.entry.bmc_ip_address;
    await lease(a.mac, b.spec.bmcIp);
    await importRacks(rack);
    for (const { mac } of rack.switches)
      await eventually(() => site.explain(mac), { explanation: { code: "addressShared" } });
    expect((await site.device(b)).bmcRequests).toBe(0);
    await lease(a.mac, a.spec.bmcIp);
    for (const one of rack.switches) await until(one, { usable: true });
  });

  test("a switch that shares an address from the start gets no job of bring-up, until the other record goes", async () => {
    const rack = await site.newRack(2);
    const [a, b] = rack.switches;
    delete b.entry.bmc_ip_address;
    delete b.entry.nvos_ip_address;
    await lease(b.spec.nvosMac, a.spec.nvosIp);
    await importRacks(rack);
    await until(a, { state: "Configuring/DisableMtls/Start", explanation: { code: "addressShared" } });
    await eventually(() => site.rows("select retries from site.switches where id = $1 and retries > 0", a.id), [{}]);
    expect((await site.device(a)).jobsSubmitted.disableMtls).toBe(0);

    await api.forge.deleteExpectedSwitch({ bmcMacAddress: b.mac });
    await until(a, { usable: true, attention: undefined });
  });
});
