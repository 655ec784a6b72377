// Reads one switch's versions: from RMS if it can, then from NVUE what is lacking, and from the BMC if both fail (X40).
import { createBatcher } from "@signalbox/batch";
import { busClient } from "@signalbox/bus";
import { bmcProblem, bmcRequest } from "@signalbox/identity";
import {
  adoptionRefusal,
  errorMessage,
  isLoginUnsettled,
  LOGIN_UNSETTLED,
  NVOS,
  openDoubt,
  PASSWORD_OWED,
  REFUSED_AT_ADOPTION,
  type VersionMap,
  versionTime,
  whyHeldBack,
} from "@signalbox/model";
import { createRefusals, type NvueClient, SwitchFault } from "@signalbox/nvue";
import { GatewayServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import type { Backend, Inventory, Node } from "../backends/backend.ts";
import type { IdentityReader } from "../identity/reader.ts";
import type { Nodes } from "../jobs/nodes.ts";
import { bmcVersions, buildIdOf, firmwareRows, runningBuild, toVersions } from "./names.ts";
import { ENROLMENT_MS, isFlashing } from "./schedule.ts";
import type { Observation, Trouble, VersionSubject } from "./subjects.ts";

export interface Sources {
  backend: Backend;
  nodes: Nodes;
  reader: IdentityReader;
}

/** NVOS locks an account after a few refusals. */
const REFUSAL_MS = 5 * 60_000;
/** RMS reads sixteen at a time, and a call must end within its time limit. */
const RMS_BATCH = 32;

const blocked = (message: string): Observation => ({ found: {}, trouble: { kind: "blocked", message } });

function troubleOf({ reason, message }: SwitchFault): Trouble {
  return { kind: reason === "LoginRefused" ? "refused" : reason === "Unreachable" ? "silent" : "blocked", message };
}

/** A path that this build lacks is no reason to give up the others. */
function optionally(client: NvueClient, path: string): ReturnType<NvueClient["send"]> {
  return client.send("GET", path).catch((error: unknown) => {
    if (error instanceof SwitchFault && error.reason === "Rejected") return {};
    throw error;
  });
}

/** Adds to `into` as it goes, so that a request that fails costs only its own part. */
async function readNvue(client: NvueClient, known: VersionMap | undefined, into: VersionMap): Promise<void> {
  if (!known) Object.assign(into, toVersions(firmwareRows(await optionally(client, "/platform/firmware"))));
  if (known?.[NVOS]) return;
  const build =
    buildIdOf((await optionally(client, "/system/version")).image) ??
    runningBuild(await optionally(client, "/system/image"));
  if (build) Object.assign(into, toVersions([[NVOS, build]]));
}

/** RMS does not check which tray answers, so news is believed only if NVOS does not turn out to be another's. */
function needsIdentity({ record, stored, identity, now }: VersionSubject, versions: VersionMap): boolean {
  // At the end of bring-up, NVOS has only just been asked.
  const isNew = stored.askedAt === null && now.getTime() - versionTime(record.stateVersion).getTime() < ENROLMENT_MS;
  if (isNew && (identity.nvosSerial || identity.nvosProblem)) return false;
  return Object.entries(versions).some(([component, version]) => stored.observed[component]?.version !== version);
}

export function createObserver(
  { bus, settings }: ServiceContext,
  { backend, nodes, reader }: Sources,
): (subject: VersionSubject) => Promise<Observation> {
  const { bmc, nvue } = settings.signalbox;
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: bmc.timeout });
  const refusals = createRefusals(REFUSAL_MS);
  // These calls have a small limit of their own, so that readings and changes never wait for each other.
  const askBackend = createBatcher<Node, Inventory | undefined>({
    maxSize: RMS_BATCH,
    concurrency: Math.ceil(settings.switch_state_controller.controller.max_concurrency / 4),
    lingerMs: 10,
    async run(batch) {
      const distinct = [...new Map(batch.map((node) => [node.id, node])).values()];
      const answers = await backend.readVersions(distinct);
      const byId = new Map(distinct.map(({ id }, index) => [id, answers[index]]));
      return batch.map(({ id }) => byId.get(id));
    },
  });

  /** Throws a SwitchFault if the login is refused. Undefined if another tray has answered. */
  async function throughNvos(subject: VersionSubject, node: Node): Promise<Observation | undefined> {
    // RMS reads some trays through their BMC.
    const inventory = subject.identity.heldBack.includes("bmc") ? undefined : await askBackend(node);
    if (inventory && "problem" in inventory && inventory.isLoginRefused)
      throw new SwitchFault("LoginRefused", inventory.problem);
    const rms = inventory && "rows" in inventory ? toVersions(inventory.rows) : undefined;
    if (rms?.[NVOS] && !needsIdentity(subject, rms)) return { found: { rms } };

    const own: VersionMap = {};
    const signal = AbortSignal.timeout(nvue.timeout);
    const { kind, fault } = await reader.readNvos(subject, node.nvos?.login, signal, (client) =>
      readNvue(client, rms, own),
    );
    if (kind === "another") return undefined;
    if (fault?.reason === "LoginRefused" && !rms) throw fault;
    const found = { rms, nvue: own };
    if ((rms?.[NVOS] || own[NVOS]) && (rms || Object.keys(own).length > 1)) return { found };
    const direct = fault ? troubleOf(fault) : { kind: "blocked" as const, message: "NVUE does not give every version" };
    if (!inventory || "rows" in inventory) return { found, trouble: direct };
    // RMS may reach a switch that is out of Signalbox's own reach, so its failure may be the tray's silence.
    return { found, trouble: { kind: "silent", message: `${inventory.problem}; ${direct.message}` } };
  }

  async function fromNvos(subject: VersionSubject): Promise<Observation | undefined> {
    if (subject.record.passwordOwed) return blocked(PASSWORD_OWED);
    if (subject.identity.heldBack.includes("nvos")) return blocked(whyHeldBack("nvos"));
    if (isLoginUnsettled(subject.record)) return blocked(LOGIN_UNSETTLED);
    if (adoptionRefusal(subject.record) && subject.stored.flashes === 0)
      return { found: {}, trouble: { kind: "refused", message: REFUSED_AT_ADOPTION } };
    const node = await nodes
      .target(subject, ["nvos-address", "nvos-login"])
      .catch((error: unknown): Trouble => ({ kind: "unasked", message: errorMessage(error) }));
    if (typeof node === "string") return blocked(node);
    if ("kind" in node) return { found: {}, trouble: node };
    // An update may have changed the password that NVOS has, so the login gets another try after each.
    const place = `${node.nvos?.ip} ${subject.stored.flashes}`;
    const result = await refusals.unlessRefused([place, node.nvos?.login], () => throughNvos(subject, node));
    return result instanceof SwitchFault ? { found: {}, trouble: troubleOf(result) } : result;
  }

  async function fromBmc(subject: VersionSubject): Promise<VersionMap | string> {
    if (!subject.identity.bmcIp) return "the BMC has no address";
    try {
      const { result } = await gateway.inspectBmc({ bmc: bmcRequest(subject, subject.identity), withInventory: true });
      const problem = result && bmcProblem(result, subject.record)?.problem;
      if (problem || result?.$case !== "tray") return problem ?? "bmc-gateway gave an empty answer";
      return bmcVersions(result.value.report ?? {});
    } catch (error) {
      return errorMessage(error);
    }
  }

  return async (subject) => {
    const doubt = openDoubt(subject.identity);
    if (doubt) return blocked(`the switch's identity is in doubt: ${doubt.message}`);
    if (isFlashing(subject)) return blocked("the switch is being updated");
    const observation = await fromNvos(subject);
    if (!observation) return blocked("another tray answers at the address of its NVOS");
    const { found, trouble } = observation;
    if (!trouble || found.rms || found.nvue?.BMC) return observation;
    const versions = await fromBmc(subject);
    return typeof versions === "string"
      ? { found, trouble: { ...trouble, message: `${trouble.message}; ${versions}` } }
      : { found: { ...found, bmc: versions }, trouble };
  };
}
