// Real processes, with mTLS to RMS and to NVUE.
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listSwitches } from "@signalbox/client";
import { ListResourcesRequest, RackFilter } from "@signalbox/proto/api";
import { BUNDLES, firmwareManifest, inService } from "@signalbox/simulator";
import { type RunningSite, simulatedSite } from "@signalbox/testing/site";
import { expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";

test("X41 a site whose database is thrown away is adopted untouched, through a crash, and can then be upgraded", async () => {
  await using site = await simulatedSite({ racks: 3 });
  const { simulator, inventory } = site;
  const changes = async () => (await simulator.getStats()).changingCalls;
  const names = inventory.expectedSwitches.expected_switches.map(({ metadata }) => metadata.name);

  const first = await site.up();
  await site.importRacks(["rack-01"]);
  const listRacks = () => first.client.racks.listRacks({ filter: RackFilter.create(), pageSize: 0, pageToken: "" });
  await eventually(listRacks, { racks: [{ state: "Ready", cycle: { open: false } }] });
  async function firstRack({ client }: RunningSite) {
    const found = await Array.fromAsync(listSwitches(client, { rackId: "rack-01" }));
    const kept = ["id", "slotNumber", "trayIndex", "isPrimary", "nvosMac", "nvosIp", "phase", "usable"] as const;
    return found.map((one) => Object.fromEntries(kept.map((key) => [key, one[key]])));
  }
  await eventually(() => firstRack(first), Array(9).fill({ usable: true }));
  const broughtUp = await firstRack(first);
  await first.stop();
  await rm(site.data, { recursive: true });

  // Others have brought up the second rack, and the third without certificates.
  for (const spec of inventory.switches.slice(9)) {
    const withoutMtls = spec.rackId === "rack-03";
    await simulator.changeSwitch({ bmcMac: spec.bmcMac, inService: { ...inService(spec).inService, withoutMtls } });
  }
  const before = await changes();
  expect(Object.keys(before)).toContain("ConfigureScaleUpFabricManager");
  const second = await site.up("--replicas", "2");

  const requests = async () => (await simulator.listSwitches()).map(({ nvueRequests }) => nvueRequests);
  const earlier = await requests();
  const { survey } = JSON.parse(await site.importRacks(undefined, "--dry-run", "--json"));
  expect(survey).toMatchObject({ answered: 27, silent: 0, not_looked_at: 0 });
  expect(Object.fromEntries(survey.in_service.map(({ name, signs }) => [name, signs]))).toEqual({
    ...Object.fromEntries(names.slice(0, 18).map((name) => [name, ["issuedCertificate", "clientCertificateDemanded"]])),
    "rack-03-switch-5": ["clusterEnabled"],
  });
  expect(await requests()).toEqual(earlier.map((count) => count + 1));

  await site.importRacks(undefined, "--adopt");
  await Promise.all(
    ["switch-controller", "rack-controller", "site-explorer"].map((name) => second.replace(name, "SIGKILL")),
  );
  const { adoptions } = JSON.parse(await site.importRacks(undefined, "--adopt", "--timeout", "1m", "--json"));
  expect(adoptions.racks).toMatchObject([
    { key: "rack-01", primary: "rack-01-switch-1", findings: [] },
    { key: "rack-02", primary: "rack-02-switch-5", findings: [] },
    { key: "rack-03", primary: "", findings: [expect.stringContaining("the fabric could not be read")] },
  ]);
  expect(adoptions.switches.map(({ findings }) => findings)).toEqual([
    ...Array(18).fill([]),
    ...Array(9).fill([expect.stringContaining("self-signed")]),
  ]);
  await eventually(() => firstRack(second), broughtUp);
  expect(broughtUp.filter(({ isPrimary, slotNumber }) => isPrimary && slotNumber === 9)).toHaveLength(1);
  expect((await site.cli("rack", "history", "rack-02")).stdout).toMatch(
    /Created.*\n.*Discovering.*\n.*Ready.*adopted\n$/,
  );

  const renewal = join(site.dir, "renewal.yaml");
  await writeFile(renewal, "kind: CertificateRenewal\nselector: {all: true}\nspec: {}\n");
  expect(await site.cli("apply", "-f", renewal, "--yes")).toMatchObject({ status: 0 });
  const reasons = async () => {
    const { resources } = await second.client.config.listResources(ListResourcesRequest.create());
    return resources.map(({ status }) => status.conditions.find(({ type }) => type === "Ready")?.reason).sort();
  };
  await eventually(reasons, [...Array(9).fill("NotInstalled"), ...Array(18).fill("Valid")]);
  expect(await changes()).toEqual(before);
  expect((await simulator.listSwitches()).filter(({ failedLogins }) => failedLogins > 0)).toEqual([]);

  const manifest = join(site.dir, "manifest.json");
  await writeFile(manifest, firmwareManifest("2", BUNDLES.get("2.0.0")));
  expect(await site.cli("rack", "upgrade", "rack-02", "--manifest", manifest, "--wait", "--yes")).toMatchObject({
    status: 0,
  });
  const upgraded = (await simulator.listSwitches()).slice(9, 18);
  expect(upgraded.map(({ versions }) => versions)).toEqual(Array(9).fill(BUNDLES.get("2.0.0")));
});
