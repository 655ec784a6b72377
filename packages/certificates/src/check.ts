// One look at certificates, for `signalbox check` and for a service's start.
import { type CheckFinding, errorMessage } from "@signalbox/model";
import { readNow, type TlsPaths, type WatchedTls } from "./files.ts";
import { load } from "./held.ts";
import { askServer, type Server } from "./servers.ts";
import { lapseOf, type Validity, validityOf } from "./validity.ts";

const SOON = { ms: 30 * 86_400_000, shareOfLife: 1 / 5 };

/** "Soon" is as in the alert SignalboxCertificateExpiring, which leaves a short-lived one time to be renewed. */
export function judgeValidity(what: string, validity: Validity, now = Date.now()): CheckFinding[] {
  const lapse = lapseOf(validity, now);
  if (lapse) return [{ code: "certificateExpired", message: `${what} ${lapse}` }];
  const [from, to] = [validity.from.getTime(), validity.to.getTime()];
  if (to - now >= Math.min(SOON.ms, (to - from) * SOON.shareOfLife)) return [];
  return [{ code: "certificateExpiring", message: `${what} expires at ${validity.to.toISOString()}` }];
}

function checkFiles(paths: string[]): CheckFinding[] {
  try {
    return judgeValidity(`the certificate in ${paths[0]}`, load(paths, paths.map(readNow)).validity());
  } catch (error) {
    return [{ code: "certificateUnusable", message: errorMessage(error) }];
  }
}

export function checkTlsFiles({ ca, cert, key }: TlsPaths): CheckFinding[] {
  if (!cert !== !key) return [{ code: "certificateUnusable", message: `${cert ?? key} needs the rest of its pair` }];
  return [...(ca ? checkFiles([ca]) : []), ...(cert && key ? checkFiles([cert, key]) : [])];
}

/** Finds nothing in a server that does not answer, since its client says that better. */
export async function checkServerCertificate(server: Server, tls: WatchedTls): Promise<CheckFinding[]> {
  const served = await askServer(server, tls).catch(() => undefined);
  return served ? judgeValidity(`the certificate of the server at ${server.address}`, validityOf(served)) : [];
}
