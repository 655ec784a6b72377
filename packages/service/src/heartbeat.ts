import { type CONTROLLERS, HEARTBEAT_MS } from "@signalbox/model";
import { beat } from "@signalbox/store";
import { repeat } from "./repeat.ts";
import type { ServiceContext } from "./service.ts";

/** An idle controller leaves no other trace by which the site could tell that it has stopped. */
export function startHeartbeat(context: ServiceContext, name: (typeof CONTROLLERS)[number]): void {
  repeat(context, "record a heartbeat", HEARTBEAT_MS, async () => void (await beat(context.db, name)));
}
