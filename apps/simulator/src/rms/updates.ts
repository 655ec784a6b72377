// Firmware and NVOS images. Nothing is downloaded: a manifest's versions are simply what the switch ends up with.
import {
  type ApplyFirmwareObjectRequest,
  type ApplyFirmwareObjectResponse,
  JobError,
  nodeTypeToNumber,
} from "@signalbox/proto/rms";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import { invalid } from "../backend.ts";
import { BUNDLES, FACTORY_VERSIONS, firmwareManifest, MINOR_VERSIONS } from "../firmware.ts";
import type { Tray } from "../tray.ts";
import { installedFirmware } from "../versions.ts";
import type { World } from "../world.ts";
import { admit, refusedInBand } from "./admission.ts";
import type { RmsHandlers } from "./handlers.ts";
import type { Jobs, Outcome, RmsJobKind } from "./jobs.ts";
import { type Artifact, readManifest, selectTargets, type Target } from "./manifest.ts";
import { describedType, type Node, openNvue, readNodes, stats } from "./nodes.ts";

const UP_TO_DATE: Outcome = { result: { status: "already_up_to_date" } };
const UPDATED: Outcome = { result: { status: "updated" } };

type Filters = Pick<ApplyFirmwareObjectRequest, "componentFilters" | "nodeDescriptorComponentFilters">;

/** The components asked for on this node: empty for the default ones, undefined when its type is not listed. */
export function filterFor(node: Node, request: Filters): string[] | undefined {
  const { componentFilters: byType, nodeDescriptorComponentFilters: byDescriptor } = request;
  if (Object.keys(byType).length === 0 && byDescriptor.length === 0) return [];
  const filter =
    byType[nodeTypeToNumber(node.type)] ??
    byDescriptor.find((entry) => describedType(entry.nodeDescriptor) === node.type)?.componentFilter;
  return filter?.components;
}

/** The version inside a package. Where the manifest does not give it, the package's label stands in. */
function versionOf({ name, artifact, parts }: Target): string {
  return (name !== "CPLD" && parts[0]?.version) || artifact.label;
}

function isMinor(name: string): name is keyof typeof MINOR_VERSIONS {
  return name in MINOR_VERSIONS;
}

function isInstalled(tray: Tray, target: Target): boolean {
  const installed = installedFirmware(tray);
  const { name, artifact, parts } = target;
  if (parts.length > 0) return parts.every((part) => (installed[part.name] ?? part.version) === part.version);
  return isMinor(name) || tray.versions[artifact.component] === versionOf(target);
}

function unpack(tray: Tray, { name, artifact, parts }: Target): void {
  if (isMinor(name) && parts[0]) tray.minorVersions[name] = parts[0].version;
  if (name === "CPLD")
    tray.cpldPackages.set(artifact.label, Object.fromEntries(parts.map((part) => [part.name, part.version])));
}

export function updateHandlers(
  world: World,
  jobs: Jobs,
): RmsHandlers<"applyFirmwareObject" | "applySwitchSystemImage" | "listFirmwareObjects"> {
  const catalogued = new Date(world.clock.now);

  const takesEffect = (tray: Tray, jobKind: JobKind): boolean =>
    !world.faults.strike(FaultKind.RMS_WRONG_VERSION, { trays: [tray], jobKind });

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
    const manifest = readManifest(request.configJson, type, world.settings.olderRms);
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
    const targets = selectTargets(artifacts, filter);
    if (typeof targets === "string") return { error: JobError.INVALID_ARGUMENT, message: targets };
    const lacking = targets.find(({ artifact }) => artifact.files.length === 0);
    if (lacking)
      return { error: JobError.INVALID_ARGUMENT, message: `no eligible firmware payload for ${lacking.name}` };
    const tray = openNvue(world, node);
    // Only a package says which version it holds, so a raw file is always installed.
    const due = targets.filter(
      (target) =>
        request.forceUpdate ||
        !isInstalled(tray, target) ||
        target.artifact.files.some((file) => !file.endsWith(".fwpkg")),
    );
    if (due.length === 0) return UP_TO_DATE;
    const sticks = takesEffect(tray, JobKind.FIRMWARE);
    if (sticks) for (const target of due) unpack(tray, target);
    tray.flash(
      due
        .filter(({ name }) => !isMinor(name))
        .map((target) => {
          const { component } = target.artifact;
          return [component, sticks ? versionOf(target) : tray.versions[component]];
        }),
      world.clock.now,
    );
    const isBmcAhead = tray.versions.bmc !== FACTORY_VERSIONS.bmc && tray.versions.nvos === FACTORY_VERSIONS.nvos;
    return isBmcAhead && world.faults.strike(FaultKind.BMC_NEEDS_NEW_NVOS, { trays: [tray] })
      ? { error: JobError.TIMEOUT, message: "NVOS cannot reach its BMC after the restart" }
      : UPDATED;
  }

  function installImage(node: Node, artifacts: Artifact[]): Outcome {
    const [image, another] = artifacts
      .filter(({ component, type }) => component === "nvos" && type !== "")
      .flatMap(({ files, label }) => files.filter((file) => file.endsWith(".bin")).map((file) => ({ file, label })));
    if (!image || another) {
      return { error: JobError.FILE_NOT_FOUND, message: "the manifest must name exactly one NVOS .bin file" };
    }
    // The build is in the file's name. The manifest's Version only stands in for the contents of a file that has none.
    const version = /\d+\.\d+\.\d+(-\d+)?/.exec(image.file)?.[0] ?? image.label;
    const tray = openNvue(world, node);
    // RMS looks for the number alone, so it never finds a build with a suffix installed.
    if (tray.versions.nvos === version.replace(/-\d+$/, "")) return UP_TO_DATE;
    tray.flash([["nvos", takesEffect(tray, JobKind.IMAGE) ? version : tray.versions.nvos]], world.clock.now);
    if (world.settings.imageResetsPassword) tray.restoreNvosFactoryLogin();
    return UPDATED;
  }

  return {
    applyFirmwareObject(request) {
      // A filter has no type to fall back on, as a node has.
      if (request.nodeDescriptorComponentFilters.some(({ nodeDescriptor }) => !describedType(nodeDescriptor)))
        throw invalid("cannot resolve the descriptor of a component filter");
      return submit(JobKind.FIRMWARE, request, request.firmwareType, (node, artifacts) =>
        installFirmware(request, node, artifacts),
      );
    },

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
