import { parseAllDocuments } from "yaml";
import { run } from "./shell.fixture.ts";

export const CHART = "deploy/helm";
export const LEAST = ["--set", "image.repository=signalbox", "--set-file", "siteFile=deploy/compose/site.toml"];
export const EVERYTHING = [
  "--values",
  `${CHART}/ci/everything-values.yaml`,
  "--set-file",
  "prometheusRule.rules=deploy/monitoring/alerts.yaml",
];

export const renderChart = (values, release = "signalbox") => run(["helm", "template", release, CHART, ...values]);

export async function chartObjects(values, release?: string) {
  // Kubernetes reads YAML 1.1, where 0440 is octal.
  const documents = parseAllDocuments(await renderChart(values, release), { version: "1.1" });
  return documents.map((document) => document.toJS()).filter(Boolean);
}

export const ofKind = (objects, ...kinds) => objects.filter(({ kind }) => kinds.includes(kind));

export async function composeServices(variables = {}) {
  const command = ["docker-compose", "--file=docker-compose.yml", "--profile=*", "config", "--format=json"];
  return JSON.parse(await run(command, { env: { PATH: process.env.PATH, ...variables } })).services;
}
