import { bmcLoginPath } from "@signalbox/model";
import type { Bmc } from "@signalbox/proto/internal";
import type { SwitchFacts } from "../decision.ts";

/** The BMC as the gateway is told of it, with the path of its login and not the login. */
export function bmcOf({ record: { bmcMac }, bmcIp }: SwitchFacts): Bmc | undefined {
  return bmcMac && bmcIp ? { mac: bmcMac, ip: bmcIp, loginPaths: [bmcLoginPath(bmcMac)] } : undefined;
}
