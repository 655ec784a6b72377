// Firmware and NVOS images. Nothing is downloaded: a manifest's versions are simply what the switch ends up with.
import {
  type ApplyFirmwareObjectRequest,
  type ApplyFirmwareObjectResponse,
  JobError,
  nodeTypeToNumber,
} from "@signalbox/proto/rms";
import { JobKind } from "@signalbox/proto/simulator";
import { invalid } from "../backend.ts";
import { BUNDLES, firmwareManifest } from "../firmware.ts";
import type { World } from "../world.ts";
import { admit, refusedInBand } from "./admission.ts";
import type { RmsHandlers } from "./handlers.ts";
import type { Jobs, Outcome, RmsJobKind } from "./jobs.ts";
import { type Artifact, readManifest } from "./manifest.ts";
import { describedType, type Node, openNvue, readNodes, stats } from "./nodes.ts";

const UP_TO_DATE: Outcome = { result: { status: "already_up_to_date" } };
const UPDATED: Outcome = { result: { status: "updated" } };

/** The components asked for on this node: empty for the default ones, undefined when its type is not listed. */
function filterFor(node: Node, request: ApplyFirmwareObjectRequest): string[] | undefined {
  const { componentFilters: byType, nodeDescriptorComponentFilters: byDescriptor } = request;
  if (Object.keys(byType).length === 0 && byDescriptor.length === 0) return [];
  const filter =
    byType[nodeTypeToNumber(node.type)] ??
    byDescriptor.find((entry) => describedType(entry.nodeDescriptor) === node.type)?.componentFilter;
  return filter?.components.map((name) => name.toLowerCase());
}

export function updateHandlers(
  world: World,
  jobs: Jobs,
): RmsHandlers<"applyFirmwareObject" | "applySwitchSystemImage" | "listFirmwareObjects"> {
  const catalogued = new Date(world.clock.now);

  function submit(
    kind: RmsJobKind,
    request: Pick<ApplyFirmwareObjectRequest, "nodes" | "hardwareType" | "configJson">,
    type: string,
    install: (node: Node, artifacts: Artifact[]) => Outcome,
  ): ApplyFirmwareObjectResponse {
    if (!request.hardwareType) throw invalid("hardware_type must not be empty");
    const nodes = readNodes(world, request.nodes);
    const refusal = nodes.length === 0 ? "nodes must not be empty" : jobs.noRoom();
    if (refusal) return { response: { ...refusedInBand(refusal), stats: stats(0, 0) }, objectId: "", jobs: [] };
    const manifest = readManifest(request.configJson, type);
    const work = (node: Node): Outcome =>
      manifest.problem === undefined
        ? install(node, manifest.artifacts)
        : { error: JobError.INVALID_ARGUMENT, message: manifest.problem };
    return {
      ...admit(jobs, { kind, nodes, work, admittedIn: "jobs", admitsBadNodes: true }),
      objectId: manifest.problem === undefined ? manifest.objectId : "",
    };
  }

  function installFirmware(request: ApplyFirmwareObjectRequest, node: Node, artifacts: Artifact[]): Outcome {
    const filter = filterFor(node, request);
    if (!filter) return { error: JobError.TARGET_NOT_FOUND, message: `no component filter covers ${node.type}` };
    const wanted = artifacts.filter(
      ({ component }) => component !== "nvos" && (filter.length === 0 || filter.includes(component)),
    );
    if (wanted.length === 0) {
      return { error: JobError.TARGET_NOT_FOUND, message: "the manifest has no firmware for this switch" };
    }
    const tray = openNvue(world, node);
    // Only a package says which version it holds, so a raw file is always installed.
    const due = wanted.filter(
      ({ component, version, files }) =>
        request.forceUpdate || tray.versions[component] !== version || files.some((file) => !file.endsWith(".fwpkg")),
    );
    if (due.length === 0) return UP_TO_DATE;
    tray.flash(
      due.map(({ component, version }) => [component, version]),
      world.clock.now,
    );
    return UPDATED;
  }

  function installImage(node: Node, artifacts: Artifact[]): Outcome {
    const image = artifacts.find(({ component }) => component === "nvos");
    if (image?.files.filter((file) => file.endsWith(".bin")).length !== 1) {
      return { error: JobError.FILE_NOT_FOUND, message: "the manifest must name exactly one NVOS .bin file" };
    }
    const tray = openNvue(world, node);
    if (tray.versions.nvos === image.version) return UP_TO_DATE;
    tray.flash([["nvos", image.version]], world.clock.now);
    if (world.settings.imageResetsPassword) tray.restoreNvosFactoryLogin();
    return UPDATED;
  }

  return {
    applyFirmwareObject: (request) =>
      submit(JobKind.FIRMWARE, request, request.firmwareType, (node, artifacts) =>
        installFirmware(request, node, artifacts),
      ),

    applySwitchSystemImage: (request) => ({
      ...submit(JobKind.IMAGE, request, request.softwareType, installImage),
      imageFilename: "",
    }),

    listFirmwareObjects: () => ({
      objects: Array.from(BUNDLES, ([name, versions], index) => ({
        id: `SIM_${name}`,
        configJson: firmwareManifest(name, versions),
        available: true,
        created: catalogued,
        updated: catalogued,
        hardwareType: "any",
        isDefault: index === 0,
      })),
    }),
  };
}
