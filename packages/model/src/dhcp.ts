import { BlockList, isIPv6 } from "node:net";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");

/**
 * Whether decommissioning must wait until a DHCP request from a MAC with these addresses has been refused (S67, S71).
 * Only a port with a fixed address, and with none in the site's `prefixes`, is known never to ask.
 */
export function needsDhcpAcknowledgement(
  addresses: readonly { address: string; isStatic: boolean }[],
  prefixes: readonly string[],
): boolean {
  if (!addresses.some(({ isStatic }) => isStatic)) return true;
  const served = new BlockList();
  for (const prefix of prefixes) {
    const [network = "", length] = prefix.split("/");
    served.addSubnet(network, Number(length), familyOf(network));
  }
  return addresses.some(({ address }) => served.check(address, familyOf(address)));
}
