// Certificates with chosen dates, made by the code of `init`.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "node:tls";
import { logCertificates } from "@signalbox/certificates";
import { createLogger } from "@signalbox/service";
import { gaugeReaders } from "@signalbox/telemetry";
import { vi } from "vitest";
import { certifyAuthority, issue, newKey } from "../../apps/launcher/src/init/certificates.ts";

export const DAY = 86_400_000;
export const LIFE = 730 * DAY;

/** `make` reads the clock before it first waits, so nothing else sees the false time. */
function shifted(ms, make) {
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + ms);
  const made = make();
  clock.mockRestore();
  return made;
}

export async function newAuthority(endsIn = 5 * LIFE, key = newKey()) {
  return { key, cert: await shifted(endsIn - 5 * LIFE, () => certifyAuthority(key)) };
}

/** With `hosts` it is a server's. One that ends in more than its life and a day has not begun. */
export async function newIdentity(ca, { name = "admin", hosts = undefined, endsIn = LIFE, key = newKey() } = {}) {
  return { key, cert: await shifted(endsIn - LIFE, () => issue(ca, { name, hosts }, key)) };
}

export const LOOPBACK = ["localhost", "127.0.0.1"];
export const serialOf = (pem) => new X509Certificate(pem).serialNumber;
export const endOf = (pem) => new X509Certificate(pem).validToDate;

/** A folder with `ca.crt`, `tls.crt` and `tls.key`, and what the process logs about it. */
export async function tlsFolder(onTestFinished, contents) {
  const folder = await mkdtempDisposable(join(tmpdir(), "signalbox-certificates-"));
  onTestFinished(() => folder.remove());
  const paths = {
    ca: join(folder.path, "ca.crt"),
    cert: join(folder.path, "tls.crt"),
    key: join(folder.path, "tls.key"),
  };
  async function write(files) {
    for (const [name, content] of Object.entries(files)) await writeFile(paths[name], content);
  }
  await write(contents);
  const lines = [];
  const log = createLogger("test", "info", { write: (line) => lines.push(JSON.parse(line)) });
  onTestFinished(logCertificates(log));
  const said = (about = folder.path) =>
    lines.filter((line) => JSON.stringify(line).includes(about)).map(({ level, msg }) => `${level}: ${msg}`);
  return { dir: folder.path, paths, write, log, said };
}

/** The value of `signalbox_certificate_<name>` for a source. */
export async function gaugeOf(name, source) {
  const gauges = (await Promise.all(gaugeReaders().map((read) => read().catch(() => [])))).flat();
  const { samples } = gauges.find((gauge) => gauge.name === `signalbox_certificate_${name}`);
  return samples.find(([, labels]) => labels.source === source)?.[0];
}

export async function expiryOf(source) {
  const seconds = await gaugeOf("expiry_timestamp_seconds", source);
  return seconds && new Date(seconds * 1000);
}

export async function serialServedAt(address) {
  const socket = connect({ host: "127.0.0.1", port: address.split(":")[1], rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const { serialNumber } = socket.getPeerX509Certificate();
  socket.destroy();
  return serialNumber;
}
