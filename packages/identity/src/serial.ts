// What a serial number that a port has just given says of the tray behind its address (X34). Pure.
import { isFiller, type PortKind } from "@signalbox/model";

export type Verdict =
  | { kind: "confirmed" }
  /** Nothing speaks for the tray, and nothing against it. */
  | { kind: "unconfirmed"; why: string }
  | { kind: "another"; why: string };

export interface KnownSerials {
  /** The one that the switch was discovered with, from its BMC. */
  tray: string | undefined;
  /** The one on record from this port. */
  port: string | undefined;
  /** The other switch that has the given serial number on record, if there is one. */
  owner?: string;
}

const PORTS: Record<PortKind, { name: string; ifReplaced: string }> = {
  bmc: { name: "the BMC", ifReplaced: "if the tray was replaced, delete the switch and it is discovered again" },
  nvos: { name: "NVOS", ifReplaced: 'if the record is what is wrong, run "signalbox switch trust-nvos"' },
};

export function judgeSerial(port: PortKind, serial: string, known: KnownSerials): Verdict {
  const { name, ifReplaced } = PORTS[port];
  // The tray's own serial number outweighs a record that was taken while the address was wrong.
  if (serial === known.tray) return { kind: "confirmed" };
  if (known.owner)
    return { kind: "another", why: `${name} reports the serial number ${serial}, which is ${known.owner}'s` };
  // Version 0.1.0 took filler for a serial number, and made the switch's id of it.
  if (port === "bmc" && known.port && isFiller(known.port)) {
    // The other way round, it would be found again before the import, and brought up.
    const cure = 'if it is in service, import it with "--adopt" first; then delete the switch';
    return { kind: "another", why: `${name} reports the serial number ${serial}, and the record has filler; ${cure}` };
  }
  if (!known.port || isFiller(known.port))
    return { kind: "unconfirmed", why: `no serial number was on record to compare ${serial} with` };
  if (serial === known.port) return { kind: "confirmed" };
  return { kind: "another", why: `${name} now reports the serial number ${serial}, not ${known.port}; ${ifReplaced}` };
}
