import { expect, test } from "vitest";
import { needsDhcpAcknowledgement } from "./dhcp.ts";

const fixed = (address: string) => ({ address, isStatic: true });
const leased = (address: string) => ({ address, isStatic: false });
const PREFIXES = ["10.20.0.0/16", "fd00:20::/64"];

test.each([
  ["no address", [], true],
  ["only a lease, even outside the prefixes", [leased("192.0.2.1")], true],
  ["a fixed address inside a prefix", [fixed("10.20.255.255")], true],
  ["a fixed address just outside", [fixed("10.21.0.0")], false],
  ["a fixed IPv6 address inside", [fixed("fd00:20::9")], true],
  ["a fixed IPv6 address outside", [fixed("fd00:21::9")], false],
  ["a fixed address outside and a lease inside", [fixed("192.0.2.1"), leased("fd00:20::9")], true],
  ["a fixed address and a lease, both outside", [fixed("192.0.2.1"), leased("192.0.2.2")], false],
])("S67, S71: a port with %s", (_, addresses, needed) => {
  expect(needsDhcpAcknowledgement(addresses, PREFIXES)).toBe(needed);
});

test("S67, S71: with no prefixes, no fixed address is waited for", () => {
  expect(needsDhcpAcknowledgement([fixed("10.20.0.1")], [])).toBe(false);
});
