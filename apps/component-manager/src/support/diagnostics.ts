// The files that a switch makes for a support case. Making one again does no harm, so they are in no ledger.
import type { Collected, Diagnostics, TechSupportFile } from "@signalbox/api";
import { busClient, type Vault } from "@signalbox/bus";
import { bmcRequest } from "@signalbox/identity";
import { errorMessage, gate, nvosLoginPath, obstaclesOn, type Refusal } from "@signalbox/model";
import { DumpServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import { findEndpoints, readIdentities, readObstacles } from "@signalbox/store";
import type { IdentityReader, Subject } from "../identity/reader.ts";
import { collectBmcDump, DumpFailed } from "./bmc-dump.ts";
import { generateTechSupport } from "./tech-support.ts";

const LIMIT_MINUTES = 20;
const GATEWAY_MARGIN_MS = 5_000;

const refused = (code: Refusal["code"], message: string): { refusal: Refusal } => ({ refusal: { code, message } });

export function createDiagnostics(
  { db, bus, settings }: ServiceContext,
  vault: Vault,
  reader: IdentityReader,
): Diagnostics {
  const timeoutMs = settings.signalbox.bmc.timeout + GATEWAY_MARGIN_MS;
  const gateway = busClient(bus, DumpServiceService, { name: "bmc-gateway", timeoutMs });

  async function collect<File>(
    switchId: string,
    cancelled: AbortSignal,
    work: (subject: Subject, signal: AbortSignal) => Promise<Collected<File>>,
  ): Promise<Collected<File>> {
    const endpoint = (await findEndpoints(db, [switchId])).get(switchId);
    const bmcMac = endpoint?.expected.bmcMac ?? "";
    const identity = (await readIdentities(db, [bmcMac])).get(bmcMac);
    if (!endpoint || !identity) return refused("incomplete", "the switch has no expected record");
    const facts = {
      ...obstaclesOn(await readObstacles(db, [bmcMac]), bmcMac),
      record: endpoint.record,
      rackPause: null,
    };
    const refusal = gate({ route: "diagnostics" }, facts);
    if (refusal) return { refusal };

    const limit = AbortSignal.timeout(LIMIT_MINUTES * 60_000);
    try {
      return await work({ ...endpoint, identity }, AbortSignal.any([cancelled, limit]));
    } catch (error) {
      if (limit.aborted) return refused("deadlineExceeded", `the switch took more than ${LIMIT_MINUTES} minutes`);
      if (cancelled.aborted) return refused("terminated", "the call was cancelled, or the API is stopping");
      if (error instanceof DumpFailed) return refused("callFailed", error.message);
      throw error;
    }
  }

  return {
    bmcDump: (switchId, cancelled) =>
      collect(switchId, cancelled, async (subject, signal) => ({
        file: await collectBmcDump(gateway, bmcRequest(subject, subject.identity), signal),
      })),
    techSupport: (switchId, cancelled) =>
      collect(switchId, cancelled, async (subject, signal) => {
        const { bmcMac, nvosIp } = subject.identity;
        const login = await vault.read(nvosLoginPath(bmcMac));
        let made: Collected<TechSupportFile> | undefined;
        const verdict = await reader.readNvos(subject, login, signal, async (nvue) => {
          // A file that fails is no reason to note that NVOS cannot be read.
          made = await generateTechSupport(nvue, signal).then(
            (fileName) => ({ file: { nvosIp: nvosIp ?? "", fileName } }),
            (error: unknown) => refused("callFailed", errorMessage(error)),
          );
        });
        signal.throwIfAborted();
        return (
          made ?? refused(verdict.kind === "another" ? "inDoubt" : "callFailed", "why" in verdict ? verdict.why : "")
        );
      }),
  };
}
