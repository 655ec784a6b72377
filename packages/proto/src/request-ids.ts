// Which methods take a request id, and where it travels. The API and its clients both go by this.
import type { Service } from "./grpc.ts";

export const REQUEST_ID_HEADER = "x-signalbox-request-id";

/** On forge.Forge, the open operations of a rack that the caller saw, with commas between them, or "none". */
export const EXPECTED_OPERATIONS_HEADER = "x-signalbox-expected-operations";

/** On every error that the API itself sends. One without it came from the way there, and the answer may be lost. */
export const ANSWERED_TRAILER = "signalbox-answered";

/** NICo's messages are fixed, so these take the id as a header. */
const BY_HEADER = new Set(
  [
    "ComponentPowerControl",
    "ComponentConfigureSwitchCertificate",
    "UpdateComponentFirmware",
    "OnDemandRackMaintenance",
    "DecommissionSwitch",
    "RotateCredential",
  ].map((name) => `/forge.Forge/${name}`),
);

export function requestIdPlace({ path, requestDeserialize }: Service[string]): "field" | "header" | undefined {
  if (BY_HEADER.has(path)) return "header";
  return "requestId" in (requestDeserialize(Buffer.alloc(0)) as object) ? "field" : undefined;
}
