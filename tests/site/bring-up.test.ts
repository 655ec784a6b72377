import { afterAll, beforeAll, expect, test } from "vitest";
import { startSite, type TestSite } from "../site.fixture.ts";

let site: TestSite;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.stop());

test("S01 to S29: a rack goes from the inventory to Ready, each step once", async () => {
  const { switches } = await site.readyRack();

  for (const one of switches) {
    expect(await site.history(one)).toEqual([
      "Created",
      "Initializing/WaitForOsMachineInterface",
      "Configuring/DisableMtls/Start",
      "Configuring/DisableMtls/WaitForComplete",
      "Configuring/ConfigureCertificate/Start",
      "Configuring/ConfigureCertificate/WaitForComplete",
      "Configuring/RotateOsPassword",
      "FetchInfo",
      "Validating/ValidationComplete",
      "BomValidating/BomValidationComplete",
      "Ready",
    ]);
    expect(await site.show(one)).toMatchObject({
      phase: "Running",
      slotNumber: one.spec.slot,
      trayIndex: one.spec.tray,
    });
    const device = await site.sim.getSwitch(one.mac);
    expect(device).toMatchObject({ jobsSubmitted: { disableMtls: 1, certificate: 1 }, clusterEnabled: false });
    expect(device.lastDomain).toBeUndefined();
  }
});
