import { expect, test } from "vitest";
import { leaseLines, parseLease, readingOf, refusedMac } from "./formats.ts";

const MAC = "02:00:00:aa:bb:01";

test.each([
  `dnsmasq-dhcp[3307]: DHCPDISCOVER(eth0) ${MAC} ignored`,
  `Dec  5 15:40:36 dnsmasq-dhcp[3307]: DHCPDISCOVER(eth0.20) ${MAC} ignored`,
  `dnsmasq-dhcp[3307]: 2754818310 DHCPDISCOVER(eth0) 192.0.2.7 ${MAC} ignored`,
])("a refusal is read from %j", (line) => {
  expect(refusedMac(line)).toBe(MAC.toUpperCase());
});

test.each([
  `dnsmasq-dhcp[3307]: DHCPDISCOVER(eth0) ${MAC} `,
  `dnsmasq-dhcp[3307]: DHCPDISCOVER(eth0) ${MAC} no address available`,
  `dnsmasq-dhcp[3307]: DHCPACK(eth0) 192.0.2.7 ${MAC} ignored`,
  `dnsmasq-dhcp[3307]: 7 vendor class: dnsmasq-dhcp[3307]: DHCPDISCOVER(eth0) ${MAC} ignored`,
])("no refusal is read from %j", (line) => {
  expect(refusedMac(line)).toBeUndefined();
});

test("only the reading of the adapter's own hosts file counts", () => {
  expect(readingOf("dnsmasq-dhcp[7]: read /d/hosts", "/d/hosts")).toBe("read");
  expect(readingOf("dnsmasq-dhcp[7]: read /d/hosts.site", "/d/hosts")).toBeUndefined();
  expect(readingOf("dnsmasq-dhcp[7]: 9 vendor class: read /d/hosts", "/d/hosts")).toBeUndefined();
});

test("a lease file gives its whole IPv4 leases, and nothing else", () => {
  const text = [
    `1798192800 ${MAC} 192.0.2.7 nvos-1 01:${MAC}`,
    "0 02:00:00:aa:bb:02 192.0.2.8 * *",
    "0 02:00:00:aa:bb:03 192.0.2.9 a\u001b[2J *",
    "duid 00:01:00:01:2c:00:00:00:02:00:00:aa:bb:01",
    "1798192800 11189505 fd00::7 * 00:03:00:01:02:00:00:aa:bb:01",
    "1798192800 02:00:00:aa:bb:04 192.0.2.1 * 01",
  ].join("\n");
  expect(leaseLines(text).flatMap((line) => parseLease(line) ?? [])).toEqual([
    { mac: MAC.toUpperCase(), address: "192.0.2.7", hostname: "nvos-1", expiresAt: new Date(1798192800_000) },
    { mac: "02:00:00:AA:BB:02", address: "192.0.2.8", hostname: "", expiresAt: undefined },
    { mac: "02:00:00:AA:BB:03", address: "192.0.2.9", hostname: "", expiresAt: undefined },
  ]);
});
