// Asks a switch's two ports which tray they belong to, and records any doubt that their answers raise or lift (X34).
import { addAbortListener } from "node:events";
import { busClient } from "@signalbox/bus";
import { bmcProblem, bmcRequest, bmcSighting, identifyNvos, type Verdict } from "@signalbox/identity";
import {
  type CertificateFacts,
  errorMessage,
  isLoginUnsettled,
  isShared,
  LOGIN_UNSETTLED,
  PASSWORD_OWED,
  whyHeldBack,
} from "@signalbox/model";
import {
  type Connector,
  createConnector,
  createRefusals,
  NoConnection,
  type NvueClient,
  openClient,
  SwitchFault,
} from "@signalbox/nvue";
import { GatewayServiceService, type InspectBmcResponse, type Login } from "@signalbox/proto/internal";
import { recordServedCertificates, type ServiceContext } from "@signalbox/service";
import {
  type EndpointRecord,
  findSerialOwner,
  type IdentityRecord,
  isNews,
  recordSightings,
  updateRows,
} from "@signalbox/store";
import { identities } from "@signalbox/store/site";

export interface Subject extends Pick<EndpointRecord, "expected" | "record"> {
  identity: IdentityRecord;
}

/** Trouble with a port is a verdict. These reject only when the database fails. */
export interface IdentityReader {
  /** A fault if the site's files for NVUE cannot be used. */
  connector: Connector | SwitchFault;
  readBmc(subject: Subject, limitMs: number): Promise<Verdict>;
  /** For a rotation alone, since nothing holds this login back. It rejects with a SwitchFault. */
  askNvos(subject: Subject, login: Login, signal: AbortSignal): Promise<Verdict>;
  /** `more` reads on over the same connection, unless another tray has answered. */
  readNvos(
    subject: Subject,
    login: Login | undefined,
    signal: AbortSignal,
    more?: (client: NvueClient) => Promise<void>,
  ): Promise<Verdict & { fault?: SwitchFault }>;
}

const SHARED = "another switch has its address";

const unconfirmed = (why: string): Verdict => ({ kind: "unconfirmed", why });

/** A site may have given NVUE's certificates to the config controller alone, and its API must start all the same. */
async function openConnector({ settings, log, onStop }: ServiceContext): Promise<Connector | SwitchFault> {
  try {
    const connector = await createConnector(settings);
    onStop(connector.close);
    return connector;
  } catch (error) {
    const message = `the component manager cannot use the files in [signalbox.nvue]: ${errorMessage(error)}`;
    log.warn(`${message}; no switch's NVOS can be identified until it is restarted with them`);
    return new SwitchFault("Untrusted", message);
  }
}

export async function createIdentityReader(context: ServiceContext, stopping: AbortSignal): Promise<IdentityReader> {
  const { db, bus } = context;
  const connector = await openConnector(context);
  const refusals = createRefusals();
  const noteServed = recordServedCertificates(context, "nvos");

  async function inspect(subject: Subject, timeoutMs: number): Promise<InspectBmcResponse["result"] | string> {
    const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs });
    const request = { bmc: bmcRequest(subject, subject.identity), withInventory: false, beforeCall: true };
    const stopped = Promise.withResolvers<string>();
    using _ = addAbortListener(stopping, () => stopped.resolve(errorMessage(stopping.reason)));
    return await Promise.race([
      gateway.inspectBmc(request).then(({ result }) => result, errorMessage),
      stopped.promise,
    ]);
  }

  async function askNvos(
    { expected, record, identity }: Subject,
    login: Login | undefined,
    signal: AbortSignal,
    more?: (client: NvueClient) => Promise<void>,
  ): Promise<Verdict> {
    if (connector instanceof SwitchFault) throw connector;
    if (!identity.nvosIp) throw new NoConnection("its primary port has no address");
    if (!login?.password) throw new SwitchFault("Unreachable", "the vault has no login for it");
    const host = { ip: identity.nvosIp, name: expected.name || (record?.id ?? ""), mayBeAnother: true };
    let served: CertificateFacts | undefined;
    const onServed = (certificate: typeof served): void => {
      served = certificate;
      // One that has expired is noted too, though it keeps us from asking which tray this is.
      if (served && identity.doubts.length === 0) noteServed(identity.bmcMac, served);
    };
    await using client = openClient(connector, { ...host, onServed }, login, AbortSignal.any([signal, stopping]));
    const verdict = await identifyNvos(db, client, identity, record);
    if (served) noteServed(identity.bmcMac, verdict.kind === "another" ? null : served);
    if (verdict.kind !== "another") await more?.(client);
    return verdict;
  }

  return {
    connector,
    askNvos,

    async readBmc(subject, limitMs) {
      const { record, identity } = subject;
      const { bmcMac, bmcIp: address } = identity;
      if (!address) return unconfirmed("it has no address");
      if (isShared(identity, "bmc")) return unconfirmed(SHARED);
      const result = await inspect(subject, limitMs);
      if (typeof result !== "object") return unconfirmed(result ?? "bmc-gateway gave an empty answer");
      const serial = result.$case === "tray" ? result.value.serialNumber : "";
      const owner = serial && !record ? (await findSerialOwner(db, serial, bmcMac))?.name : undefined;
      const problem = bmcProblem(result, record, owner);
      const sighting = bmcSighting(bmcMac, address, problem);
      if (sighting && isNews(sighting, identity)) await recordSightings(db, [sighting]);
      if (problem) return { kind: sighting ? "another" : "unconfirmed", why: problem.problem };
      return record || serial === subject.expected.serialNumber
        ? { kind: "confirmed" }
        : unconfirmed(`it reports the serial number ${serial}, and the inventory has ${subject.expected.serialNumber}`);
    },

    async readNvos(subject, login, signal, more) {
      const { bmcMac, nvosIp, nvosProblem } = subject.identity;
      if (subject.record?.passwordOwed) return unconfirmed(PASSWORD_OWED);
      // A doubt holds bring-up up, and only a reading can lift it.
      if (subject.record && isLoginUnsettled(subject.record) && !subject.identity.nvosDoubt)
        return unconfirmed(LOGIN_UNSETTLED);
      if (subject.identity.heldBack.includes("nvos") && !subject.identity.nvosDoubt)
        return unconfirmed(whyHeldBack("nvos"));
      if (isShared(subject.identity, "nvos")) return unconfirmed(SHARED);
      const found = await refusals.unlessRefused([nvosIp, login], () => askNvos(subject, login, signal, more));
      const problem = found instanceof SwitchFault ? found.message : null;
      if (problem !== nvosProblem && !stopping.aborted)
        await updateRows(db, identities, "bmcMac", [{ bmcMac, nvosProblem: problem }]);
      return found instanceof SwitchFault ? { ...unconfirmed(found.message), fault: found } : found;
    },
  };
}
