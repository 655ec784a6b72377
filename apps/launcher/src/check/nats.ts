// NATS against what docs/servers.md demands.
import type { ServerInfo } from "@nats-io/transport-node";
import { checkJetStream, checkPermissions, connectBus } from "@signalbox/bus";
import { type Checked, type CheckFinding, errorMessage, Outage, PRIVILEGES } from "@signalbox/model";
import { createLogger, natsServers } from "@signalbox/service";
import type { Settings } from "@signalbox/service/settings";
import { checkTlsTo, isUnusable } from "./certificates.ts";

const MESSAGE_BYTES = 2 ** 20;
const ANSWER_MS = 15_000;

type NatsSettings = Settings["signalbox"]["nats"];
export type NatsFacts = Pick<ServerInfo, "version" | "jetstream" | "max_payload" | "cluster">;

export function judgeNats({ version, jetstream, max_payload, cluster }: NatsFacts, replicas: number): CheckFinding[] {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const rules: [isBroken: boolean, code: CheckFinding["code"], message: string][] = [
    [
      major < 2 || (major === 2 && minor < 9),
      "serverTooOld",
      `it is version ${version}, and 2.9 is the oldest that works`,
    ],
    [major === 2 && minor === 9, "serverAtRisk", `it is version ${version}, which a full disk can hang`],
    [!jetstream, "jetStreamDown", "it runs without JetStream"],
    [max_payload < MESSAGE_BYTES, "serverUnfit", `its max_payload is ${max_payload} bytes, which is below 1 MiB`],
    [!cluster && replicas > 1, "serverUnfit", `it is in no cluster, and stream_replicas is ${replicas}`],
    [Boolean(cluster) && replicas === 1, "serverAtRisk", "it is in a cluster, but stream_replicas is 1"],
  ];
  return rules.flatMap(([isBroken, code, message]) => (isBroken ? [{ code, message }] : []));
}

/** Connects as the service does, and asks what its start and its probes ask, leaving out the write. */
async function checkAs(service: string, nats: NatsSettings): Promise<{ version?: string; findings: CheckFinding[] }> {
  const { relays = false, wakes = [], events } = PRIVILEGES[service] ?? {};
  try {
    await using cleanUp = new AsyncDisposableStack();
    const connected = await connectBus({ ...nats, url: nats.url ?? "" }, "check", createLogger("check", "silent"));
    const bus = cleanUp.adopt(connected, ({ close }) => close());
    const limit = setTimeout(bus.close, ANSWER_MS);
    cleanUp.defer(() => clearTimeout(limit));
    const facts = bus.internal.info as ServerInfo;
    const findings = judgeNats(facts, nats.stream_replicas);
    await checkPermissions(bus, service);
    const access = { seesWakeUps: relays || wakes.length > 0, seesEvents: events !== undefined, publishes: false };
    if (facts.jetstream)
      await checkJetStream(bus, access).catch(({ message }: Outage) =>
        findings.push({ code: "jetStreamDown", message }),
      );
    return { version: facts.version, findings };
  } catch (error) {
    const code = error instanceof Outage ? "natsUnreachable" : "natsRefuses";
    const as = code === "natsRefuses" && nats.user ? ` (as ${nats.user})` : "";
    return { findings: [{ code, message: errorMessage(error) + as }] };
  }
}

export async function checkNats(services: Record<string, Settings>): Promise<Checked> {
  const all = Object.entries(services).map(([name, { signalbox }]) => ({ name, nats: signalbox.nats }));
  const { nats } = all[0] as (typeof all)[number];
  const servers = natsServers(nats);
  const ofTls = await checkTlsTo(servers, { ca: nats.ca_file, cert: nats.cert_file, key: nats.key_file });
  const results = isUnusable(ofTls) ? [] : await Promise.all(all.map((one) => checkAs(one.name, one.nats)));
  const version = results.find((one) => one.version)?.version;
  return {
    summary: `${nats.url}${version ? `, version ${version}, ${servers.length > 0 ? "TLS" : "plaintext"}` : ""}`,
    findings: [...results.flatMap(({ findings }) => findings), ...ofTls],
  };
}
