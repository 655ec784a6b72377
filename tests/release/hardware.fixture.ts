// The simulator keeps nothing on disk, yet a stored site follows jobs that were running when it stopped. So a proxy in
// front of RMS records what the release sent, and a test replays that to a new simulator. The new jobs have new ids,
// which the proxy then translates, so the stored files stay exactly as the release wrote them.
import { createECDH, createHash, createPrivateKey } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, credentials, Server, ServerCredentials } from "@grpc/grpc-js";
import { RackManagerService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { connectSimulator, startSimulator } from "@signalbox/simulator";

export type HardwareEvent =
  /** A call to RMS, with its request in base64, and the job ids that its reply was the first to name. */
  | { path: string; request: string; jobIds: string[] }
  /** A call to the simulator's control API. */
  | { control: string; argument: unknown };

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const READ_ONLY = /\/(Batch)?(Get|List)\w+$/;
const asIs = (bytes: Buffer) => bytes;

/** Every job id has the same length, so one can replace another inside an encoded message. */
function translate(bytes: Buffer, ids: Map<string, string>): Buffer {
  return Buffer.from(
    bytes.toString("latin1").replace(UUID, (id) => ids.get(id) ?? id),
    "latin1",
  );
}

/** The stored site has pinned the BMCs' certificate. Its key is derived here, so that no key is committed. */
export function bmcKey(): string {
  const pair = createECDH("prime256v1");
  pair.setPrivateKey(createHash("sha256").update("example BMC key").digest());
  const point = pair.getPublicKey();
  const [d, x, y] = [pair.getPrivateKey(), point.subarray(1, 33), point.subarray(33)].map((part) =>
    part.toString("base64url"),
  );
  const key = createPrivateKey({ format: "jwk", key: { kty: "EC", crv: "P-256", d, x, y } });
  return key.export({ type: "pkcs8", format: "pem" }).toString();
}

export async function startHardware(dir: string, bmcCertificate: string) {
  await using cleanUp = new AsyncDisposableStack();
  const tlsDir = join(dir, "tls");
  await mkdir(tlsDir);
  await writeFile(join(tlsDir, "bmc.key"), bmcKey());
  await writeFile(join(tlsDir, "bmc.crt"), bmcCertificate);
  const { addresses } = cleanUp.adopt(await startSimulator({ tlsDir }), ({ stop }) => stop());
  const simulator = cleanUp.adopt(connectSimulator(addresses.control), ({ close }) => close());
  // The manifests that 0.1.0 stored give their files no Type, which only an older RMS takes.
  await simulator.configure({ olderRms: true });
  const files = ["ca.crt", "tls.key", "tls.crt"].map((name) => join(tlsDir, name));
  const security = credentials.createSsl(...(await Promise.all(files.map((path) => readFile(path)))));
  const rms = new Client(addresses.rms.replace("127.0.0.1", "localhost"), security, { "grpc.enable_http_proxy": 0 });
  cleanUp.defer(() => rms.close());
  const send = (path: string, request: Buffer): Promise<Buffer> =>
    promisify(rms.makeUnaryRequest.bind(rms))(path, asIs, asIs, request);

  const recording: HardwareEvent[] = [];
  const seenIds = new Set<string>();
  const toLive = new Map<string, string>();
  const toRecorded = new Map<string, string>();

  function newIdsIn(reply: Buffer | undefined): string[] {
    const ids = [...new Set(reply?.toString("latin1").match(UUID))].filter((id) => !seenIds.has(id));
    for (const id of ids) seenIds.add(id);
    return ids;
  }

  // Calls go one at a time, so that the recording has the order in which the simulator saw them.
  let queue: Promise<unknown> = Promise.resolve();
  function inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  async function forward(path: string, request: Buffer): Promise<Buffer> {
    let reply: Buffer | undefined;
    try {
      reply = await send(path, translate(request, toLive));
      return translate(reply, toRecorded);
    } finally {
      const jobIds = newIdsIn(reply);
      if (jobIds.length > 0 || !READ_ONLY.test(path))
        recording.push({ path, request: request.toString("base64"), jobIds });
    }
  }

  const proxy = new Server();
  cleanUp.defer(() => proxy.forceShutdown());
  for (const { path } of [...Object.values(RackManagerService), ...Object.values(RackManagerV2Service)]) {
    const handle = ({ request }, answer) =>
      inOrder(() => forward(path, request)).then((reply) => answer(null, reply), answer);
    proxy.register(path, handle, asIs, asIs, "unary");
  }
  const port = await promisify(proxy.bindAsync.bind(proxy))("127.0.0.1:0", ServerCredentials.createInsecure());

  const [ca_file, client_key, client_cert] = files;
  const running = cleanUp.move();
  return {
    simulator,
    recording,
    /** The part of a site file that leads to this hardware. */
    settings: {
      rms: { api_url: `http://127.0.0.1:${port}`, enforce_tls: false },
      signalbox: {
        bmc: { connect_to: addresses.bmc },
        nvue: { proxy: addresses.nvue, ca_file, client_cert, client_key },
      },
    },
    /** Calls the simulator's control API, and records that. */
    control: (control: string, argument: unknown) =>
      inOrder(() => {
        recording.push({ control, argument });
        return simulator[control](argument);
      }),
    async replay(events: HardwareEvent[]): Promise<void> {
      for (const event of events) {
        if ("control" in event) {
          await simulator[event.control](event.argument);
          continue;
        }
        const request = translate(Buffer.from(event.request, "base64"), toLive);
        // A call that failed when it was recorded fails again, and names no job either time.
        const liveIds = newIdsIn(await send(event.path, request).catch(() => undefined));
        if (liveIds.length !== event.jobIds.length)
          throw new Error(`${event.path} named ${liveIds.length} new jobs, and ${event.jobIds.length} when recorded`);
        for (const [index, recorded] of event.jobIds.entries()) {
          toLive.set(recorded, liveIds[index]);
          toRecorded.set(liveIds[index], recorded);
        }
      }
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
