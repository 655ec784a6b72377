import { unescape as percentDecode } from "node:querystring";
import { foreignText } from "@signalbox/model";
import type { RpcCall } from "@signalbox/proto/grpc";

const REQUESTER_HEADER = "x-signalbox-requester";
const MAX_LENGTH = 256;

function claimedName(call: RpcCall): string {
  const certificate = call.getAuthContext()?.sslPeerCertificate;
  if (!certificate) return percentDecode(String(call.metadata.get(REQUESTER_HEADER)[0] ?? ""));
  // A SPIFFE certificate has no common name, only a URI.
  return String(certificate.subject?.CN ?? certificate.subjectaltname ?? `certificate ${certificate.serialNumber}`);
}

/** Who asks: the client certificate's name or, on a plaintext listener, the name that the caller gives itself. */
export function requesterOf(call: RpcCall): string {
  return foreignText(claimedName(call).slice(0, MAX_LENGTH)).trim() || "anonymous";
}
