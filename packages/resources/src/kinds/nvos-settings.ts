import { BlockList, isIP, SocketAddress } from "node:net";
import { z } from "zod";
import type { KindDefinition } from "../kind.ts";
import { fields, setOf, text } from "../values.ts";

const MAX_SERVERS = 16;
const MAX_BANNER = 4096;
const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;

const NOT_UNICAST = new BlockList();
NOT_UNICAST.addAddress("0.0.0.0");
NOT_UNICAST.addSubnet("224.0.0.0", 3);
NOT_UNICAST.addAddress("::", "ipv6");
NOT_UNICAST.addSubnet("ff00::", 8, "ipv6");

/** A last label of digits is a mistyped address, such as 10.0.0.256. */
function isHostName(name: string): boolean {
  return name.length <= 253 && name.split(".").every((label) => LABEL.test(label)) && !/(^|\.)\d+$/.test(name);
}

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

const spec = fields({
  hostname: checked(
    (given) => (isHostName(given) ? given : undefined),
    "a host name of letters, digits, hyphens and dots",
  ).optional(),
  ntp_servers: setOf(host, MAX_SERVERS).optional(),
  dns_servers: setOf(address, MAX_SERVERS).optional(),
  syslog_servers: setOf(host, MAX_SERVERS).optional(),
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
