import type { Resolution } from "./resolution.ts";
import { shellWord } from "./text.ts";

/** What `rack upgrade` needs to repeat a cycle's work. An empty list means all. */
export interface UpgradeOptions {
  storedManifest: string;
  activities: string[];
  components: string[];
  switches: string[];
  force: boolean;
  nvosFirst: boolean;
  needsToken: boolean;
}

/** What an operator can do about a problem. Before a switch has appeared, `switchId` is its BMC MAC. */
export type NextAction =
  | { kind: "resume" | "unpause" | "trust-certificate" | "renew-certificate" | "explain"; switchId: string }
  | { kind: "delete" | "force-delete" | "power-on" | "show-resources" | "show-health" | "refresh"; switchId: string }
  | { kind: "continue-replacement"; switchId: string }
  | { kind: "resolve"; switchId: string; choice: Resolution["choice"] }
  | { kind: "resume-switches" | "unpause-rack" | "explain-rack" | "show-rack-health" | "show-holds"; rackId: string }
  | { kind: "upgrade-rack"; rackId: string; upgrade?: UpgradeOptions }
  | { kind: "configure-fabric" | "terminate-rack" | "force-delete-rack"; rackId: string }
  | { kind: "wait" | "cancel-operation" | "abandon-operation"; operationId: string }
  | { kind: "show-policy"; policy: string }
  | { kind: "set-login" | "force-rotation"; family: "bmc" | "nvos"; switchId: string }
  | { kind: "rotate-password"; family: "bmc" | "nvos" }
  | { kind: "import-inventory" };

/** A rack's id is free text, so it may look like an option. */
export function rackArgument(id: string): string {
  return `${id.startsWith("-") ? "-- " : ""}${shellWord(id)}`;
}

function upgradeFlags(upgrade: UpgradeOptions): string[] {
  const listed = (flag: string, values: string[]): string[] =>
    values.length > 0 ? [`--${flag} ${values.map(shellWord).join(",")}`] : [];
  return [
    `--manifest sha256:${upgrade.storedManifest.slice(0, 12)}`,
    ...listed("activity", upgrade.activities),
    ...listed("component", upgrade.components),
    ...listed("switch", upgrade.switches),
    ...(upgrade.force ? ["--force"] : []),
    ...(upgrade.nvosFirst ? ["--nvos-first"] : []),
    ...(upgrade.needsToken ? ["--token-file -"] : []),
  ];
}

/** The CLI command that takes the action, fit to paste into a shell. */
export function commandFor(action: NextAction): string {
  switch (action.kind) {
    case "resume":
    case "unpause":
    case "renew-certificate":
    case "power-on":
    case "refresh":
    case "delete":
      return `signalbox switch ${action.kind} ${action.switchId}`;
    case "force-delete":
      return `signalbox switch delete ${action.switchId} --force`;
    case "continue-replacement":
      return `signalbox switch replace ${action.switchId}`;
    case "trust-certificate":
      return `signalbox switch trust-bmc ${action.switchId}`;
    case "resolve":
      return `signalbox switch resolve ${action.switchId} --${action.choice}`;
    case "show-health":
      return `signalbox switch health ${action.switchId}`;
    case "show-rack-health":
      return `signalbox rack health ${rackArgument(action.rackId)}`;
    case "show-holds":
      return `signalbox rack holds ${rackArgument(action.rackId)}`;
    case "show-resources":
      return `signalbox get --not-ready --switch ${action.switchId}`;
    case "explain":
      return `signalbox explain ${action.switchId}`;
    case "resume-switches":
      return `signalbox switch resume --rack=${shellWord(action.rackId)}`;
    case "unpause-rack":
      return `signalbox rack unpause ${rackArgument(action.rackId)}`;
    case "explain-rack":
      return `signalbox rack explain ${rackArgument(action.rackId)}`;
    case "upgrade-rack": {
      const [rack, flags] = [rackArgument(action.rackId), action.upgrade ? upgradeFlags(action.upgrade) : []];
      // Nothing after `--` is an option.
      return ["signalbox rack upgrade", ...(action.rackId.startsWith("-") ? [...flags, rack] : [rack, ...flags])].join(
        " ",
      );
    }
    case "configure-fabric":
      return `signalbox rack configure-fabric ${rackArgument(action.rackId)}`;
    case "terminate-rack":
      return `signalbox rack terminate ${rackArgument(action.rackId)}`;
    case "force-delete-rack":
      return `signalbox rack delete --force ${rackArgument(action.rackId)}`;
    case "wait":
      return `signalbox operation wait ${action.operationId}`;
    case "cancel-operation":
      return `signalbox operation cancel ${action.operationId}`;
    case "abandon-operation":
      return `signalbox operation abandon ${action.operationId} --reason TEXT`;
    case "show-policy":
      return `signalbox policy show ${action.policy}`;
    case "set-login":
      return `signalbox credential set ${action.family} ${action.switchId}`;
    case "force-rotation":
      return `signalbox credential force ${action.family} ${action.switchId}`;
    case "rotate-password":
      return `signalbox credential rotate ${action.family}`;
    case "import-inventory":
      return "signalbox import FILE";
  }
}

const MOST_RESUMED = 5;

/** One command line that ends once the stuck switches of these racks are back. */
export function resumingCommands(rackIds: string[]): string {
  const commands = rackIds.map((rackId) => `${commandFor({ kind: "resume-switches", rackId })} --wait`);
  const more = commands.length > MOST_RESUMED ? ` # and likewise in ${commands.length - MOST_RESUMED} more` : "";
  return commands.slice(0, MOST_RESUMED).join(" && ") + more;
}
