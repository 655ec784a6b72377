// Reads BMCs for `signalbox check`: without a running site, with GETs alone, and with one try of a login.
import { watchTls } from "@signalbox/certificates";
import { foreignText } from "@signalbox/model";
import { type Bmc, BmcFailureKind, type InspectBmcResponse, type Login } from "@signalbox/proto/internal";
import type { Settings } from "@signalbox/service/settings";
import type { Queryable } from "@signalbox/store";
import { bmcs } from "@signalbox/store/gateway";
import { sql } from "drizzle-orm";
import { createDeadlines } from "./deadlines.ts";
import { BmcError } from "./failure.ts";
import { createInspector } from "./inspect.ts";
import type { AuthState } from "./leases.ts";
import { type Channel, openChannel } from "./redfish/channel.ts";
import { LoginRefused, RedfishClient, readRoot } from "./redfish/client.ts";
import { linkAt, valueAt } from "./redfish/json.ts";
import { createTransport, type Reply, type Transport } from "./redfish/transport.ts";
import { isLeftAlone } from "./suppression.ts";
import { originOf, trustFor } from "./with-client.ts";

const ROOT_MS = 30_000;
const READ_MS = 30_000;

/** What a site's gateway has stored about a BMC. */
export type BmcState = Pick<AuthState, "pin" | "refusals" | "isSuppressed" | "isChanging">;
export type BmcResult = NonNullable<InspectBmcResponse["result"]>;
type BmcFailure = Extract<BmcResult, { $case: "failure" }>;

/** A Redfish service that has been sent no login so far. */
export interface Stranger {
  vendor: string | undefined;
  read(login: Login): Promise<{ result: BmcResult; isAccepted: boolean }>;
}

export interface BmcReader extends Disposable {
  approach(bmc: Bmc, pin?: string | null): Promise<Stranger | BmcFailure>;
}

export async function readBmcStates(db: Queryable): Promise<Map<string, BmcState>> {
  const { mac, pin, refusals, isChanging } = bmcs;
  const isSuppressed = isLeftAlone(sql`${bmcs}.mac`).mapWith(Boolean);
  const rows = await db.select({ mac, pin, refusals, isSuppressed, isChanging }).from(bmcs);
  return new Map(rows.map((row) => [row.mac, row]));
}

/**
 * The client and its channel try again after a refusal, a silence or a 5xx, and a BMC may have counted each of those as
 * a failed login. So a login is sent again only after it has worked, and never after a 401. That also opens no session.
 */
export function withOneTry(transport: Transport): Transport {
  let hasWorked = false;
  let last: Promise<Reply> | undefined;
  return {
    close: transport.close,
    async send(request, trust) {
      if (!request.headers?.Authorization) return transport.send(request, trust);
      if (last) return last;
      const sending = transport.send(request, trust).then((reply) => {
        if (reply.status === 401) {
          last = sending;
          throw new LoginRefused();
        }
        hasWorked ||= reply.status < 400;
        if (hasWorked && last === sending) last = undefined;
        return reply;
      });
      if (!hasWorked) last = sending;
      return sending;
    },
  };
}

function failureOf(error: unknown, secrets: string[] = []): BmcFailure {
  if (!(error instanceof BmcError)) throw error;
  const message = foreignText(error.message, secrets);
  return { $case: "failure", value: { kind: BmcFailureKind[error.kind], message } };
}

export function openBmcReader({ signalbox: { bmc: settings } }: Settings): BmcReader {
  const tls = watchTls("bmc", { ca: settings.tls === "ca" ? settings.ca_file : undefined });
  const transport = createTransport({ connectTo: settings.connect_to, secureContext: tls.context });
  const inspect = createInspector();

  async function approach(bmc: Bmc, pin: string | null = null): Promise<Stranger> {
    const trust = trustFor(bmc, { pin, spentFlash: null }, settings);
    async function within<Result>(ms: number, by: Transport, work: (to: Channel) => Promise<Result>): Promise<Result> {
      using deadline = createDeadlines(Math.min(ms, settings.timeout)).start();
      return await work(openChannel(by, originOf(bmc, settings), trust, deadline));
    }

    const root = await within(ROOT_MS, transport, readRoot);
    if (!linkAt(root, "Chassis")) throw new BmcError("BAD_ANSWER", `what answers at ${bmc.ip} is no Redfish service`);
    const vendor = valueAt(root, "Vendor");
    return {
      vendor: vendor && foreignText(vendor),
      read: (login) =>
        within(READ_MS, withOneTry(transport), async (channel) => {
          const client = new RedfishClient(channel, login, { tries: 1, first: "basic" });
          const result = await inspect(client, bmc.mac, { withInventory: false }, bmc.serialNumber).then(
            (value): BmcResult => ({ $case: "tray", value }),
            (error: unknown) => failureOf(error, client.secrets),
          );
          return { result, isAccepted: client.accepted };
        }),
    };
  }

  return {
    approach: (bmc, pin) => approach(bmc, pin).catch(failureOf),
    [Symbol.dispose]() {
      transport.close();
      tls[Symbol.dispose]();
    },
  };
}
