import { NVOS } from "@signalbox/model";
import { ComponentManagerStatusCode as Code } from "@signalbox/proto/forge";
import { EndpointExplorationReport, PowerState } from "@signalbox/proto/site-explorer";
import { type ExplorationRecord, readCurrentVersions } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { findExplorations } from "../storage/explorations.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";
import { failure, namedSwitches } from "./component-targets.ts";

function reportOf({ report: stored, problem, reachable }: ExplorationRecord): EndpointExplorationReport {
  const report = EndpointExplorationReport.fromJSON(stored);
  // Clients act on this power state, so an old reading is not passed off as the present one.
  const systems = report.systems.map((system) =>
    reachable && !problem ? system : { ...system, powerState: PowerState.Unknown },
  );
  return { ...report, systems, lastExplorationError: problem ?? report.lastExplorationError };
}

/** A BMC knows nothing of NVOS, whose version is therefore added from our own reading. */
function withNvos(report: EndpointExplorationReport, version: string | null | undefined): EndpointExplorationReport {
  if (!version) return report;
  const [first = { id: "FirmwareInventory", inventories: [] }, ...others] = report.service;
  const service = [{ ...first, inventories: [...first.inventories, { id: NVOS, version }] }, ...others];
  return { ...report, service, firmwareVersions: { ...report.firmwareVersions, [NVOS]: version } };
}

export function componentInventoryHandlers({ db }: ApiContext): ForgeHandlers {
  return {
    async getComponentInventory({ target }) {
      const named = await namedSwitches(db, target);
      const bmcMacs = named.flatMap(({ endpoint }) => endpoint?.expected.bmcMac ?? []);
      const byMac = new Map((await findExplorations(db, { bmcMacs })).map((found) => [found.bmcMac, found]));
      const versions = await readCurrentVersions(
        db,
        named.flatMap(({ endpoint }) => endpoint?.record?.id ?? []),
      );
      const entries = named.map((entry) => {
        const { result, endpoint } = entry;
        if (result.status === Code.INVALID_ARGUMENT) return { result };
        const exploration = endpoint && byMac.get(endpoint.expected.bmcMac);
        const nvos = versions.get(endpoint?.record?.id ?? "")?.[NVOS];
        if (exploration?.report) return { result, report: withNvos(reportOf(exploration), nvos) };
        return { result: failure(entry, Code.NOT_FOUND, result.error || "its BMC has not been read yet") };
      });
      return { entries };
    },
  };
}
