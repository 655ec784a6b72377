import { expect, test } from "vitest";
import { parseDocument, parseSpec } from "./document.ts";

const OWNER = { name: "sw-1", serialNumber: "SN1", rackId: null };
const said = (result) =>
  Array.isArray(result) ? result.map(({ path, message }) => `${path.join(".")}: ${message}`) : result;
const settings = (spec) => said(parseSpec("NvosSettings", spec, OWNER));

test("a kind is taken in any letter case, and a name has a default", () => {
  expect(parseDocument({ kind: "nvossettings", switch: " sw-1 " })).toEqual({
    kind: "NvosSettings",
    name: "default",
    switch: "sw-1",
  });
});

test.each([
  [{ kind: "Vlan" }, 'kind: "Vlan" is not one of NvosSettings, CertificateRenewal'],
  [{ kind: undefined }, "kind: is required"],
  [{ metadata: {} }, "metadata: is not one of kind, name, switch, selector, annotations, spec"],
  [{ switch: 12 }, "switch: must be text; put it in quotes"],
  [{ switch: "a\0" }, "switch: is not plain text"],
  [{ switch: undefined }, ": needs either a switch or a selector"],
  [{ selector: { all: true } }, ": needs either a switch or a selector"],
  [{ switch: undefined, selector: {} }, "selector: takes a rack or labels, or else all: true"],
  [{ switch: undefined, selector: null }, "selector: has no value"],
  [{ switch: undefined, selector: { rack: null } }, "selector.rack: has no value"],
  [{ switch: undefined, selector: { labels: " " } }, "selector.labels: is empty"],
  [{ annotations: { pasued: "x" } }, "annotations.pasued: is not one of paused"],
  [{ annotations: { paused: false } }, "annotations.paused: must be the reason for the pause; remove it to unpause"],
  [{ name: "A b" }, "name: must be at most 63 small letters, digits, hyphens and dots"],
])("a document with %j is refused", (changes, problem) => {
  expect(said(parseDocument({ kind: "NvosSettings", switch: "sw-1", ...changes }))).toEqual([problem]);
});

test.each([true, null, ""])("P08 the annotation pauses with the value %j too", (paused) => {
  const { annotations } = parseDocument({ kind: "NvosSettings", switch: "sw-1", annotations: { paused } });
  expect(annotations.paused).toBe("the annotation paused");
});

test("settings get one spelling, so that the same file never counts as a change", () => {
  const given = {
    hostname: "{name}-{serial}",
    ntp_servers: ["NTP.example", "2001:DB8:0::1", "ntp.example"],
    dns_servers: [],
    syslog_servers: ["c", { host: "B", protocol: "TCP", port: 6514 }, { host: "a" }, "C"],
    login_banner: "Keep\r\nout {name}\r\n",
  };
  expect(settings(given).spec).toEqual({
    hostname: "sw-1-SN1",
    ntp_servers: ["2001:db8::1", "ntp.example"],
    dns_servers: [],
    syslog_servers: ["a", { host: "b", port: 6514, protocol: "tcp" }, "c"],
    login_banner: "Keep\nout {name}",
  });
});

test.each([
  [undefined, "spec: sets nothing"],
  ["text", "spec: must be a map of hostname,"],
  [{ ntp: [] }, "spec.ntp: is not one of hostname, ntp_servers,"],
  [{ ntp_servers: "192.0.2.1" }, "spec.ntp_servers: must be a list"],
  [{ ntp_servers: null }, "spec.ntp_servers: has no value"],
  [{ ntp_servers: ["a", "192.0.2.256"] }, 'spec.ntp_servers.1: "192.0.2.256" is not a host name or'],
  [{ syslog_servers: ["logs:514"] }, "without a port"],
  [{ syslog_servers: [{ port: 514 }] }, "spec.syslog_servers.0.host: is required"],
  [{ syslog_servers: [{ host: "logs", port: 65_536 }] }, "spec.syslog_servers.0.port: must be a whole number from 1"],
  [{ syslog_servers: [{ host: "logs", protocol: "tls" }] }, "spec.syslog_servers.0.protocol: must be tcp or udp"],
  [{ syslog_servers: [{ host: "logs", proto: "tcp" }] }, "spec.syslog_servers.0.proto: is not one of host, port,"],
  [{ syslog_servers: ["logs", { host: "logs", port: 1 }] }, "spec.syslog_servers: has logs twice"],
  [{ dns_servers: ["dns.example"] }, 'spec.dns_servers.0: "dns.example" is not the IP address'],
  [{ dns_servers: ["224.0.0.1"] }, "is not the IP address of one host"],
  [{ dns_servers: Array(17).fill("192.0.2.1") }, "may have at most 16 entries"],
  [{ hostname: "a_b" }, 'spec.hostname: "a_b" is not a host name'],
  [{ hostname: "{slot}" }, "spec.hostname: {slot} is not one of {name}, {rack}, {serial}"],
  [{ hostname: "{rack}" }, "spec.hostname: the switch sw-1 has no rack"],
  [{ hostname: { name: null } }, "spec.hostname: must be text"],
  [{ login_banner: "\u001b[2J" }, "spec.login_banner: holds a control character"],
])("settings of %j are refused", (spec, problem) => {
  expect(settings(spec)).toEqual([expect.stringContaining(problem)]);
});

test("a renewal needs no spec, and its lead needs a unit", () => {
  expect(parseSpec("CertificateRenewal", null, OWNER)).toEqual({ spec: {} });
  expect(parseSpec("CertificateRenewal", { renew_before: "30D" }, OWNER)).toEqual({ spec: { renew_before: "30d" } });
  expect(said(parseSpec("CertificateRenewal", { renew_before: 30 }, OWNER))).toEqual([
    expect.stringContaining("such as 30d"),
  ]);
});
