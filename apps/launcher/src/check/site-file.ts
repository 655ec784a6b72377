// The site files, as `up` would read them, and the manifests that they name.
import { someOf } from "@signalbox/cli/kit/text";
import { fetchManifest } from "@signalbox/manifest";
import { type Checked, type CheckFinding, cannot, errorMessage } from "@signalbox/model";
import { componentManagerWarnings, type Settings } from "@signalbox/service/settings";
import { kindOf } from "../supervisor/data-folder.ts";
import type { SiteFiles } from "../supervisor/site-files.ts";
import { siteProblems } from "../supervisor/site-plan.ts";

async function checkManifests({ rack_profiles }: Settings): Promise<CheckFinding[]> {
  const fetching = Object.entries(rack_profiles).map(
    async ([subject, { firmware_object }]): Promise<CheckFinding[]> => {
      try {
        if (firmware_object) await fetchManifest(firmware_object);
        return [];
      } catch (error) {
        return [{ code: "manifestUnusable", subject, message: errorMessage(error) }];
      }
    },
  );
  return (await Promise.all(fetching)).flat();
}

function nvueWarnings({ component_manager, signalbox: { nvue } }: Settings): string[] {
  const bindsNvue = !cannot(component_manager?.nv_switch_backend, "rack-certificate");
  if (!bindsNvue || (nvue.client_cert && (nvue.ca_file || nvue.tls === "unverified"))) return [];
  return [
    "[signalbox.nvue] needs ca_file and client_cert, or NVOS's serial number and health are not read after bring-up",
  ];
}

export async function checkSiteFile(files: SiteFiles, config: string[], data: string): Promise<Checked> {
  const { settings, originOf } = files;
  const kind = await kindOf(data);
  const warnings = [
    ...files.warnings,
    ...componentManagerWarnings(settings, originOf),
    ...nvueWarnings(settings),
    ...(kind && kind !== "up" ? [`${data} holds a ${kind}, so \`up\` needs another folder as its --data`] : []),
  ];
  const problems = Array.from(siteProblems(settings), ([key, cause]) => `${originOf(key)}: ${key}: ${cause}`);
  return {
    summary: someOf(config),
    findings: [
      ...problems.map((message) => ({ code: "settingsInvalid" as const, message })),
      ...warnings.map((message) => ({ code: "settingsWarning" as const, message })),
      ...(await checkManifests(settings)),
    ],
  };
}
