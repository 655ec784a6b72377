import { bmcLoginPath } from "@signalbox/model";
import type { Bmc } from "@signalbox/proto/internal";
import type { SwitchFacts } from "../decision.ts";

/** The BMC as the gateway is told of it, with the path of its login and not the login. */
export function bmcOf({ record: { bmcMac, serialNumber }, bmcIp, isOverridden }: SwitchFacts): Bmc | undefined {
  if (!bmcMac || !bmcIp) return undefined;
  return { mac: bmcMac, ip: bmcIp, loginPaths: [bmcLoginPath(bmcMac)], ...(!isOverridden && { serialNumber }) };
}
