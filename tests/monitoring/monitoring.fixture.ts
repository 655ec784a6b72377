import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

export const FOLDER = join(import.meta.dirname, "../../deploy/monitoring");
export const read = (path: string) => readFileSync(join(FOLDER, path), "utf8");

export const alerts = parse(read("alerts.yaml")).groups.flatMap(({ rules }) => rules);
export const panelQueries: string[] = JSON.parse(read("dashboard.json")).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr.replaceAll("$__rate_interval", "5m")),
);

export const hasPromtool = !spawnSync("sh", ["-c", "command -v promtool"]).status;
