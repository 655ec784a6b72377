import { checkServerCertificate, checkTlsFiles, type Server, type TlsPaths, watchTls } from "@signalbox/certificates";
import type { Checked, CheckFinding } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";

export const isUnusable = (findings: CheckFinding[]): boolean =>
  findings.some(({ code }) => code === "certificateUnusable");

/** Our files for these servers, and what each of them presents. */
export async function checkTlsTo(servers: Server[], files: TlsPaths): Promise<CheckFinding[]> {
  const findings = checkTlsFiles(files);
  if (isUnusable(findings)) return findings;
  using tls = watchTls("check", files);
  const ofServers = await Promise.all(servers.map((server) => checkServerCertificate(server, tls)));
  return [...findings, ...ofServers.flat()];
}

export const bmcFiles = ({ signalbox: { bmc } }: Settings): TlsPaths => (bmc.tls === "ca" ? { ca: bmc.ca_file } : {});

export function nvueFiles({ signalbox: { nvue } }: Settings): TlsPaths {
  return { ca: nvue.ca_file, cert: nvue.client_cert, key: nvue.client_key };
}

/** Those that belong to no server's check. */
export function checkOtherCertificates(settings: Settings): Checked {
  const { tls, listen_mode } = settings;
  const { console } = settings.signalbox;
  const uses: Record<string, TlsPaths[]> = {
    "the API":
      listen_mode === "tls"
        ? [
            { ca: tls.root_cafile_path, cert: tls.identity_pemfile_path, key: tls.identity_keyfile_path },
            { ca: tls.admin_root_cafile_path },
          ]
        : [],
    "the console": [
      { ca: console.api.ca_file, cert: console.api.cert_file, key: console.api.key_file },
      { cert: console.tls?.cert_file, key: console.tls?.key_file },
      { ca: console.oidc?.ca_file },
    ],
    BMCs: [bmcFiles(settings)],
    NVUE: [nvueFiles(settings)],
  };
  const named = Object.entries(uses).filter(([, all]) => all.some(({ ca, cert }) => ca || cert));
  return {
    summary: named.length > 0 ? `for ${named.map(([use]) => use).join(", ")}` : "no others are named",
    findings: named.flatMap(([, all]) => all.flatMap(checkTlsFiles)),
  };
}
