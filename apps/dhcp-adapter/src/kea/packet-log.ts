// Refusals in Kea's packet log. The record of a drop has no MAC, so it is paired with its thread's last received packet.
import { MAC } from "../leases.ts";

const RECORD = String.raw`^\d{4}-\d\d-\d\d [\d:.]{12} DEBUG \[kea-dhcp4\.packets/(\d+\.\w+)\] `;
const RECEIVED = new RegExp(
  String.raw`${RECORD}DHCP4_PACKET_RECEIVED \[hwtype=1 (${MAC})\], cid=\[[^\]]*\], tid=0x([0-9a-f]+): DHCP(?:DISCOVER|REQUEST) `,
);
const DROPPED = new RegExp(`${RECORD}DHCP4_PACKET_DROP_0010 .*, transid=0x([0-9a-f]+),`);
/** A drop's record goes on with the packet's options, in which text is echoed as it came, line breaks included. */
const OPTION = /^ +type=\d+, len=(\d+):/;
const MAX_LINE = 65_536;
const MAX_THREADS = 1_024;

/**
 * Returns the function that takes the log piece by piece, with one character for each byte, and gives the MACs that
 * each piece shows to be refused.
 */
export function refusalReader(): (piece: string) => string[] {
  const received = new Map<string, { mac: string; id: string }>();
  let unfinished = "";
  /** How much of an option's value is still to come. A line that starts within it is the client's, and not Kea's. */
  let echoLeft = 0;

  function refusedIn(line: string): string | undefined {
    const isEcho = echoLeft > 0;
    echoLeft -= line.length + 1;
    if (isEcho) return undefined;
    const option = OPTION.exec(line);
    if (option) echoLeft = option[0].length + Number(option[1]) - line.length - 1;

    const [, receiver, mac = "", id = ""] = RECEIVED.exec(line) ?? [];
    if (received.size > MAX_THREADS) received.clear();
    if (receiver) received.set(receiver, { mac, id });
    const [, dropper = "", droppedId] = DROPPED.exec(line) ?? [];
    const packet = received.get(dropper);
    received.delete(dropper);
    return packet && packet.id === droppedId ? packet.mac.toUpperCase() : undefined;
  }

  return (piece) => {
    const lines = (unfinished + piece).split("\n");
    unfinished = lines.pop()?.slice(0, MAX_LINE) ?? "";
    return lines.flatMap((line) => refusedIn(line) ?? []);
  };
}
