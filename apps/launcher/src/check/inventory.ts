// The inventory's files, judged as an import would judge them, and each rack against its profile.
import { type Review, reviewInventory } from "@signalbox/api/review";
import { CliError } from "@signalbox/cli/kit/errors";
import { fileName, readText } from "@signalbox/cli/kit/files";
import { count } from "@signalbox/cli/kit/text";
import { type Inventory, InventoryError, type ReadFile, readInventory } from "@signalbox/inventory";
import type { Checked, CheckFinding } from "@signalbox/model";
import { profileOf, type Settings } from "@signalbox/service/settings";
import type { Queryable } from "@signalbox/store";

const readFile: ReadFile = async (path, maxBytes) => ({ name: fileName(path), text: await readText(path, maxBytes) });

/** Only the racks that the files name are judged, though by all the switches that they would have. */
export function judgeRacks(named: Iterable<string | null>, { after }: Review, settings: Settings): CheckFinding[] {
  const members = Map.groupBy(after.switches.values(), ({ rackId }) => rackId);
  return [...new Set(named)].flatMap((rackId): CheckFinding[] => {
    const rack = after.racks.get(rackId ?? "");
    const wanted = profileOf(settings, rack?.rackProfileId ?? null)?.rack_capabilities.switch.count;
    const has = members.get(rackId)?.length ?? 0;
    if (!rack || wanted === undefined || has === wanted) return [];
    const message = `it would have ${count(has, "switch")}, and its profile ${rack.rackProfileId} has ${wanted}`;
    return [{ code: has < wanted ? "rackIncomplete" : "rackOverfull", subject: rack.rackId, message }];
  });
}

export async function checkInventory(
  files: string[],
  settings: Settings,
  db: Queryable | undefined,
): Promise<Checked & { review?: Review }> {
  const parts: Inventory[] = [];
  const findings: CheckFinding[] = [];
  for (const file of files) {
    try {
      parts.push(await readInventory([file], readFile));
    } catch (error) {
      if (!(error instanceof InventoryError || error instanceof CliError)) throw error;
      findings.push({ code: "inventoryInvalid", message: error.message });
    }
  }
  // Whatever else is said of the rest would follow from the file that is missing.
  if (findings.length > 0) return { summary: "it cannot be read, so no tray was asked", findings };

  const given = { racks: parts.flatMap(({ racks }) => racks), switches: parts.flatMap(({ switches }) => switches) };
  const review = await reviewInventory(given, settings, db);
  const named = [
    ...given.racks.map(({ rack }) => rack?.rackId?.id ?? null),
    ...review.switches.map(({ rackId }) => rackId),
  ];
  const code = "inventoryWarning" as const;
  return {
    summary: `${count(given.racks.length, "rack")}, ${count(given.switches.length, "switch")}`,
    findings: [
      ...review.refusals.map((message) => ({ code: "inventoryInvalid" as const, message })),
      // A rack whose row was refused would only seem to lack a switch.
      ...(review.refusals.length > 0 ? [] : judgeRacks(named, review, settings)),
      ...review.warnings.map(({ code: kind, origin, message }) => ({ code, kind, message: `${origin}: ${message}` })),
      ...parts.flatMap(({ warnings }) => Array.from(warnings, (message) => ({ code, message }))),
    ],
    review,
  };
}
