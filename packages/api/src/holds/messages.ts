import type { Hold, RackHolds } from "@signalbox/model";
import type { Hold as HoldMessage, Rack } from "@signalbox/proto/api";

export function holdMessage(hold: Hold): HoldMessage {
  return { ...hold, endsAt: hold.endsAt ?? undefined };
}

export function holdFields({ holds, drainRequests }: RackHolds): Pick<Rack, "holds" | "drainRequests"> {
  return {
    holds: holds.map(holdMessage),
    drainRequests: drainRequests.map(({ waiter, since }) => ({ ...waiter, since })),
  };
}
