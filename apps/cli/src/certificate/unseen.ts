// Clients that have a role but have not connected. Only the folder of secrets knows their certificates.
import { X509Certificate } from "node:crypto";
import { glob } from "node:fs/promises";
import { join } from "node:path";
import type { CertificateFacts } from "@signalbox/model";
import { ListedCertificate } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { MIB, readText } from "../kit/files.ts";

export const isUnseen = ({ kind, certificate }: ListedCertificate): boolean => kind === "client" && !certificate;

const commonName = (name = ""): string => /^CN=(.*)$/m.exec(name)?.[1] ?? "";

function factsIn(path: string, text: string): CertificateFacts {
  try {
    const {
      subject,
      issuer,
      fingerprint256: fingerprint,
      validFromDate: notBefore,
      validToDate: notAfter,
    } = new X509Certificate(text);
    return { fingerprint, subject: commonName(subject), issuer: commonName(issuer), notBefore, notAfter, keyId: "" };
  } catch {
    throw new CliError(`${path} holds no whole certificate`);
  }
}

async function issuedIn(dir: string): Promise<CertificateFacts[]> {
  const issued: CertificateFacts[] = [];
  for await (const name of glob("{*,clients/*}/tls.crt", { cwd: dir })) {
    const path = join(dir, name);
    issued.push(factsIn(path, await readText(path, MIB)));
  }
  if (issued.length === 0) throw new CliError(`${dir} has no certificates; name the whole folder that init wrote`);
  return issued;
}

/** One that the folder has no certificate for stays as it is. */
export async function withIssued(unseen: ListedCertificate[], dir: string): Promise<ListedCertificate[]> {
  const issued = await issuedIn(dir);
  return unseen.map((listed) => {
    const certificate = issued.find(({ subject }) => subject === listed.name);
    const problem = "it has not connected; this is the one in the folder of secrets";
    return certificate ? ListedCertificate.create({ ...listed, certificate, problem }) : listed;
  });
}
