import { BlockList, isIP, SocketAddress } from "node:net";
import { isDeepStrictEqual } from "node:util";
import { isHostName } from "@signalbox/model";
import { z } from "zod";
import type { KindDefinition } from "../kind.ts";
import { fields, listOf, setOf, text } from "../values.ts";

const MAX_SERVERS = 16;
const MAX_BANNER = 4096;

const NOT_UNICAST = new BlockList();
NOT_UNICAST.addAddress("0.0.0.0");
NOT_UNICAST.addSubnet("224.0.0.0", 3);
NOT_UNICAST.addAddress("::", "ipv6");
NOT_UNICAST.addSubnet("ff00::", 8, "ipv6");

function unicastAddress(given: string): string | undefined {
  const version = given.includes("%") ? 0 : isIP(given);
  if (version === 0) return undefined;
  const parsed = new SocketAddress({ address: given, family: version === 4 ? "ipv4" : "ipv6" });
  return NOT_UNICAST.check(parsed) ? undefined : parsed.address;
}

function checked(read: (given: string) => string | undefined, what: string): z.ZodType<string> {
  return text.trim().transform((given, context) => {
    const value = read(given);
    if (value === undefined) context.addIssue(`${JSON.stringify(given.slice(0, 80))} is not ${what}`);
    return value ?? z.NEVER;
  });
}

const address = checked(unicastAddress, "the IP address of one host");
const host = checked(
  (given) => unicastAddress(given) ?? (isHostName(given) ? given.toLowerCase() : undefined),
  "a host name or the IP address of one host, without a port",
);

const NOT_A_PORT = "must be a whole number from 1 to 65535";
const serverWithOptions = fields({
  host,
  port: z.int(NOT_A_PORT).min(1, NOT_A_PORT).max(65_535, NOT_A_PORT).optional(),
  protocol: text
    .trim()
    .toLowerCase()
    .pipe(z.enum(["tcp", "udp"], "must be tcp or udp"))
    .optional(),
});
type ServerWithOptions = z.output<typeof serverWithOptions>;

/** A union would report only that neither form fits, so the form is chosen first. */
const syslogServer = z.unknown().transform((given, context): ServerWithOptions => {
  const isMap = typeof given === "object" && given !== null;
  const { data, error } = serverWithOptions.safeParse(isMap ? given : { host: given });
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue, path: isMap ? issue.path : [] });
  return data ?? z.NEVER;
});

/** Sorted, and without repeats. A server without options is stored as its host alone, however it was written. */
const syslogServers = listOf(syslogServer, MAX_SERVERS).transform((servers, context) => {
  const byHost = new Map<string, ServerWithOptions>();
  for (const server of servers) {
    if (!isDeepStrictEqual(byHost.get(server.host) ?? server, server))
      context.addIssue(`has ${server.host} twice, but a switch takes one port and one protocol for each host`);
    byHost.set(server.host, server);
  }
  return [...byHost.values()]
    .sort((a, b) => (a.host < b.host ? -1 : 1))
    .map((server) => (server.port || server.protocol ? server : server.host));
});

const spec = fields({
  hostname: checked(
    (given) => (isHostName(given) ? given : undefined),
    "a host name of letters, digits, hyphens and dots",
  ).optional(),
  ntp_servers: setOf(host, MAX_SERVERS).optional(),
  dns_servers: setOf(address, MAX_SERVERS).optional(),
  syslog_servers: syslogServers.optional(),
  login_banner: text
    .overwrite((banner) => banner.replaceAll("\r\n", "\n").trimEnd())
    .min(1, "is empty")
    .max(MAX_BANNER, `is longer than ${MAX_BANNER} characters`)
    .refine((banner) => !/[^\P{Cc}\n\t]/u.test(banner) && banner.isWellFormed(), "holds a control character")
    .optional(),
}).refine((given) => Object.keys(given).length > 0, {
  error: "sets nothing",
  when: ({ issues }) => issues.length === 0,
});

export const nvosSettings: KindDefinition<z.output<typeof spec>> = {
  spec,
  manages: Object.keys,
  personal: ["hostname"],
};
