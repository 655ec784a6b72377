import { isIPv4 } from "node:net";
import { expect, test } from "vitest";
import { generateSite, MAX_RACKS } from "./site.ts";

test("the inventory is in NICo's format", () => {
  const { expectedSwitches, expectedRacks } = generateSite(2);
  expect(expectedSwitches.expected_switches_count).toBe(18);
  expect(expectedSwitches.expected_switches[8]).toEqual({
    bmc_mac_address: "02:00:00:01:00:09",
    bmc_username: "root",
    bmc_password: "example-bmc-9",
    switch_serial_number: "SIMSW0000009",
    nvos_interfaces: [{ mac_address: "02:00:00:02:00:09", is_primary: true }],
    nvos_username: "admin",
    nvos_password: "example-nvos-9",
    rack_id: "rack-01",
    bmc_ip_address: "127.0.1.9",
    nvos_ip_address: "127.0.2.9",
    metadata: { name: "rack-01-switch-9", description: "", labels: [{ key: "environment", value: "simulation" }] },
  });
  expect(expectedSwitches.expected_switches[9].metadata.name).toBe("rack-02-switch-1");
  expect(expectedRacks.expected_racks.map((rack) => rack.rack_id)).toEqual(["rack-01", "rack-02"]);
});

test("the largest site has unique identities and loopback addresses", () => {
  const { switches } = generateSite(MAX_RACKS);
  const ips = switches.flatMap(({ bmcIp, nvosIp }) => [bmcIp, nvosIp]);
  const others = switches.flatMap(({ bmcMac, nvosMac, serial }) => [bmcMac, nvosMac, serial]);
  expect(new Set([...ips, ...others]).size).toBe(54_000 * 5);
  expect(ips.filter((ip) => !isIPv4(ip) || !ip.startsWith("127."))).toEqual([]);
});

test.each([0, 1.5, MAX_RACKS + 1, Number.NaN])("%s racks are refused", (racks) => {
  expect(() => generateSite(racks)).toThrow("1 to 6000 racks");
});
