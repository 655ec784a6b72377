import { MAINTENANCE_OPERATIONS } from "@signalbox/model";

export const requestFor = (kind: string) => ({
  requested_at: "2026-03-04T05:00:00Z",
  initiator: "ops",
  operation: MAINTENANCE_OPERATIONS[kind],
});

/** The columns of a switch that is running a request. */
export function running(kind: string, rest = {}) {
  const request = requestFor(kind);
  return {
    state: { state: "maintenance", operation: request.operation, request, ...rest },
    maintenanceRequested: requestFor(kind),
  };
}
