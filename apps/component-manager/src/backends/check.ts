// Whether the backend can be used as the settings say. `signalbox check` and the service's start both ask this.
import { checkServerCertificate, checkTlsFiles, watchTls } from "@signalbox/certificates";
import { CHECKS, type Checked, type CheckFinding, errorMessage, foreignText } from "@signalbox/model";
import { BACKENDS } from "@signalbox/model/backends";
import { backendSettings, type Settings } from "@signalbox/service/settings";
import type { Logger } from "pino";
import { describeError } from "./answers.ts";
import { NotConnected } from "./connection.ts";
import { createBackend } from "./index.ts";

/** Long enough that a busy machine does not make a sound backend look unreachable. */
const ANSWER_MS = 30_000;
/** The start of the API waits for this. */
const AT_START_MS = 5_000;

export async function checkBackend(settings: Settings, limitMs: number = ANSWER_MS): Promise<Checked> {
  const name = settings.component_manager?.nv_switch_backend;
  if (!name) return { summary: "none, so bring-up installs no certificate and no fabric", findings: [] };
  const { title } = BACKENDS[name];
  const { url, tls } = backendSettings(settings);
  if (!url) return { summary: title, findings: [] };

  const { protocol, host } = new URL(url);
  const isSecure = protocol === "https:";
  const where = `${title} at ${host}, ${isSecure ? "TLS" : "plaintext"}`;
  const ofFiles = isSecure ? checkTlsFiles(tls) : [];
  if (ofFiles.some(({ code }) => code === "certificateUnusable")) return { summary: where, findings: ofFiles };

  using cleanUp = new DisposableStack();
  const backend = cleanUp.adopt(createBackend(settings), (one) => one?.close());
  const failure = (error: unknown): CheckFinding =>
    error instanceof NotConnected
      ? { code: error.finding, message: errorMessage(error) }
      : { code: "backendBadAnswer", message: foreignText(describeError(title, error)) };
  const [answer = "", ofServer] = await Promise.all([
    backend?.greet(Date.now() + limitMs).catch(failure),
    isSecure ? checkServerCertificate({ protocol: "https", address: host }, cleanUp.use(watchTls(name, tls))) : [],
  ]);
  return typeof answer === "string"
    ? { summary: `${where}, ${foreignText(answer)}`, findings: [...ofFiles, ...ofServer] }
    : { summary: where, findings: [answer, ...ofFiles, ...ofServer] };
}

/** Nothing here stops a start: the API must be there to explain an outage, and renewed files are taken up by themselves. */
export async function logBackendCheck(settings: Settings, log: Logger): Promise<void> {
  const { summary, findings } = await checkBackend(settings, AT_START_MS);
  if (findings.length === 0) log.info(`the backend is ${summary}`);
  for (const { code, message } of findings) {
    const { severity, advice } = CHECKS[code];
    log[severity === "mistake" ? "error" : "warn"]({ code, advice }, message);
  }
}
