import { bmcLoginPath } from "@signalbox/model";
import type { Bmc } from "@signalbox/proto/internal";
import type { SwitchFacts } from "../decision.ts";

/** The BMC as the gateway is told of it, with the path of its login and not the login. */
export function bmcOf({ record: { bmcMac, serialNumber }, bmcIp, override }: SwitchFacts): Bmc | undefined {
  if (!bmcMac || !bmcIp) return undefined;
  // An override lets a BMC give no serial number, or the wrong one that its admin was shown, and no other.
  const shown = override?.covers.filter(({ code, port }) => code === "wrongDevice" && port === "bmc");
  const tolerated = shown && { values: shown.map(({ seen }) => seen) };
  return { mac: bmcMac, ip: bmcIp, loginPaths: [bmcLoginPath(bmcMac)], serialNumber, tolerated };
}
