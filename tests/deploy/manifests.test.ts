import { cp, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { STOP_LIMIT_MS } from "@signalbox/servers";
import { loadSettings, settingsFrom } from "@signalbox/service/settings";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { createBackend } from "../../apps/component-manager/src/backends/index.ts";
import { DEADLINE_MARGIN_MS } from "../../apps/component-manager/src/jobs/dispatcher.ts";
import { SERVICE_NAMES, serviceTiers } from "../../apps/launcher/src/services.ts";
import { BACKENDS } from "../../packages/model/src/backends.ts";
import { CHART, chartObjects, composeServices, EVERYTHING, LEAST, ofKind, renderChart } from "./manifests.fixture.ts";
import { onPath, ROOT, run } from "./shell.fixture.ts";

const SITE_FILE = join(ROOT, "deploy/compose/site.toml");
const SERVICES = [...new Set([...SERVICE_NAMES, "console"])].sort();
const LONGEST_CALL_SECONDS = longestCallMs() / 1000;

/** With the default settings, on any backend, for as many switches as a call can take from a full rack. */
function longestCallMs() {
  const { signalbox, rack_profiles } = loadSettings(SITE_FILE, {}).settings;
  const rack = rack_profiles.NVL72.rack_capabilities.switch.count;
  const deadlines = Object.entries(BACKENDS).flatMap(([name, { actions }]) => {
    const { settings } = loadSettings(SITE_FILE, {
      CARBIDE_API_COMPONENT_MANAGER__NV_SWITCH_BACKEND: name,
      CARBIDE_API_COMPONENT_MANAGER__NV_SWITCH_USE_STATE_CONTROLLER: "false",
      CARBIDE_API_COMPONENT_MANAGER__NSM__URL: "http://127.0.0.1:1",
    });
    const backend = createBackend(settings);
    return actions.map((kind) => backend.deadlineMs({ kind }, Math.min(rack, backend.batchLimit({ kind }))));
  });
  return Math.max(signalbox.bmc.timeout, Math.max(...deadlines) + DEADLINE_MARGIN_MS);
}

const read = async (path) => parse(await readFile(join(ROOT, path), "utf8"), { merge: true });

/** A variable that names no setting would be ignored without a word. */
function expectSettings(variables) {
  const settingsWith = (environment) => loadSettings(SITE_FILE, environment).settings;
  const settings = settingsWith(variables);
  for (const name of Object.keys(variables).filter((name) => /^(SIGNALBOX|CARBIDE_API)_/.test(name))) {
    const path = name
      .replace(/^CARBIDE_API_/, "")
      .replace(/^SIGNALBOX_/, "signalbox__")
      .toLowerCase()
      .split("__");
    expect(settings, name).toHaveProperty(path);
  }
}

test("the package, the CLI, the chart and the image have one version", async () => {
  const { version } = await read("package.json");
  expect(await read("apps/cli/package.json")).toMatchObject({ version });
  expect(await read(`${CHART}/Chart.yaml`)).toMatchObject({ version, appVersion: version });
  expect((await read("docker-compose.yml")).services.init.image).toBe(`signalbox:${version}`);
});

test("the package depends on the versions that the workspace is tested with", async () => {
  const { catalog } = await read("pnpm-workspace.yaml");
  const tested = { ...(await read("packages/api/package.json")).dependencies, ...catalog };
  expect(tested).toMatchObject((await read("package.json")).dependencies);
});

test("an alert notices when any service is gone", async () => {
  const { rules } = (await read("deploy/monitoring/alerts.yaml")).groups[0];
  const { expr } = rules.find(({ alert }) => alert === "SignalboxServiceDown");
  const watched = [...expr.matchAll(/"component", "(.+?)"/g)].map(([, name]) => name);
  // A site may do without the console.
  expect([...watched, "console"].sort()).toEqual(SERVICES);
});

test("`up` lets the longest call end before it kills a service", () => {
  expect(STOP_LIMIT_MS / 1000).toBeGreaterThan(LONGEST_CALL_SECONDS);
});

describe.skipIf(!onPath("docker-compose"))("the Compose file", () => {
  test("runs each service with only its own secrets, and lets its calls end", async () => {
    const services = await composeServices();
    for (const name of SERVICES) {
      const { command, volumes, environment, stop_grace_period } = services[name];
      expect(command.slice(0, 2)).toEqual(["serve", name]);
      expect(volumes.filter(({ source }) => source === "secrets")).toMatchObject([{ volume: { subpath: name } }]);
      const [, minutes = 0, seconds] = /^(?:(\d+)m)?(\d+)s$/.exec(stop_grace_period);
      expect(60 * Number(minutes) + Number(seconds)).toBeGreaterThan(LONGEST_CALL_SECONDS);
      expectSettings(environment);
    }
  });

  test("starts no service before the migration has succeeded", async () => {
    const services = await composeServices();
    const waitsForMigration = (name) =>
      Object.entries(services[name].depends_on ?? {}).some(([other, { condition }]) =>
        other === "migrate" ? condition === "service_completed_successfully" : waitsForMigration(other),
      );
    expect(SERVICES.filter(waitsForMigration)).toEqual(SERVICES);
  });

  test("publishes ports on loopback unless told otherwise, and plain HTTP always", async () => {
    const published = async (variables) =>
      Object.values(await composeServices(variables))
        .flatMap(({ ports = [] }) => ports.map(({ host_ip, published }) => `${host_ip}:${published}`))
        .sort();
    expect(await published({})).toEqual(["127.0.0.1:1079", "127.0.0.1:4222", "127.0.0.1:8080"]);
    expect(await published({ SIGNALBOX_PUBLISH_ON: "192.0.2.1" })).toEqual([
      "127.0.0.1:8080",
      "192.0.2.1:1079",
      "192.0.2.1:4222",
    ]);
  });
});

describe.skipIf(!onPath("helm")).concurrent("the chart", () => {
  const podsOf = (objects) =>
    Object.fromEntries(
      ofKind(objects, "Deployment", "Job").map(({ spec }) => [
        spec.template.spec.containers[0].name,
        spec.template.spec,
      ]),
    );
  const secretsOf = (pod) => pod.volumes.map(({ secret }) => secret.secretName).sort();

  test.for([LEAST, EVERYTHING])("passes helm lint with %s %s", async (values) => {
    expect(await run(["helm", "lint", "--strict", CHART, ...values])).toContain("0 chart(s) failed");
  });

  test("gives each service a budget, a network policy, real settings, and time for its calls to end", async () => {
    const objects = await chartObjects(EVERYTHING);
    const components = (kind) =>
      ofKind(objects, kind)
        .map(({ metadata }) => metadata.labels["app.kubernetes.io/component"])
        .sort();
    expect(components("Deployment")).toEqual(SERVICES);
    expect(components("PodDisruptionBudget")).toEqual(SERVICES);
    expect(components("NetworkPolicy")).toEqual([...SERVICES, "migrate"].sort());
    for (const { containers, terminationGracePeriodSeconds } of Object.values(podsOf(objects))) {
      const [{ env, lifecycle }] = containers;
      expect(terminationGracePeriodSeconds - (lifecycle?.preStop.sleep.seconds ?? 0)).toBeGreaterThan(
        LONGEST_CALL_SECONDS,
      );
      expectSettings(Object.fromEntries(env.map(({ name, value }) => [name, value])));
    }
  });

  test("shows a secret only to the service that needs it", async () => {
    const pods = podsOf(await chartObjects(EVERYTHING));
    expect(secretsOf(pods.migrate)).toEqual(["postgres-ca", "signalbox-migrate"]);
    expect(secretsOf(pods["switch-controller"])).toEqual([
      "nats-ca",
      "postgres-ca",
      "signalbox-site",
      "signalbox-switch-controller",
    ]);
    expect(secretsOf(pods.console)).toEqual([
      "console-https",
      "signalbox-console",
      "signalbox-console-tls",
      "signalbox-site",
    ]);
    expect(Object.keys(pods).filter((name) => secretsOf(pods[name]).includes("rms-client"))).toEqual([
      "component-manager",
    ]);
    expect(Object.keys(pods).filter((name) => pods[name].automountServiceAccountToken)).toEqual(["credential-vault"]);
  });

  test("keeps the console's way to the API when the API's clients are narrowed", async () => {
    const policies = ofKind(await chartObjects(EVERYTHING), "NetworkPolicy");
    const { ingress } = policies.find(({ metadata }) => metadata.name === "signalbox-component-manager").spec;
    expect(ingress.find(({ ports }) => ports[0].port === "api").from).toMatchObject([
      { ipBlock: { cidr: "192.0.2.0/24" } },
      { podSelector: { matchLabels: { "app.kubernetes.io/component": "console" } } },
    ]);
  });

  test("with single sign-on, gives the console alone its secret, its CA and a way to the provider", async () => {
    const oidc = ["--set", "console.oidc.clientSecret=oidc-client,console.oidc.caSecret=oidc-ca"];
    const [without, objects] = [await chartObjects(LEAST), await chartObjects([...LEAST, ...oidc])];
    const pods = podsOf(objects);
    for (const secret of ["oidc-client", "oidc-ca"])
      expect(Object.keys(pods).filter((name) => secretsOf(pods[name]).includes(secret))).toEqual(["console"]);
    const table = { issuer: "https://id.example", client_id: "a", public_url: "https://b", roles: { c: "admin" } };
    const env = Object.fromEntries(pods.console.containers[0].env.map(({ name, value }) => [name, value]));
    expect(
      settingsFrom({ signalbox: { console: { oidc: table } } }, "site", env).settings.signalbox.console.oidc,
    ).toMatchObject({
      client_secret_file: "/oidc/client-secret",
      ca_file: "/tls/oidc/ca.crt",
    });
    const egress = (all) =>
      ofKind(all, "NetworkPolicy").find(({ metadata }) => metadata.name === "signalbox-console").spec.egress;
    expect(egress(objects)).toContainEqual({ ports: [{ port: 443 }] });
    expect(egress(without)).not.toContainEqual({ ports: [{ port: 443 }] });
  });

  test("with cert-manager, a certificate of the issuer still needs a role", async () => {
    const { env } = podsOf(await chartObjects(EVERYTHING))["component-manager"].containers[0];
    expect(env.filter(({ name }) => name.includes("CAFILE"))).toEqual([
      { name: "CARBIDE_API_TLS__ROOT_CAFILE_PATH", value: "/tls/api/ca.crt" },
    ]);
  });

  test("carries the alert rules unchanged", async () => {
    const [{ spec }] = ofKind(await chartObjects(EVERYTHING), "PrometheusRule");
    expect(spec).toEqual(await read("deploy/monitoring/alerts.yaml"));
  });

  test("can leave the console out", async () => {
    const objects = await chartObjects([...EVERYTHING, "--set", "console.enabled=false"]);
    expect(objects.map(({ metadata }) => metadata.name)).not.toContain("signalbox-console");
  });

  describe("on an upgrade", () => {
    const deployed = async () => ofKind(await chartObjects(LEAST), "Deployment");

    /** `helm template` sees no cluster, so a copy of the chart hands these objects to the check. */
    async function renderBeside(deployments, pods, ...values) {
      await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-chart-"));
      await cp(join(ROOT, CHART), folder.path, { recursive: true });
      await writeFile(join(folder.path, "found.json"), JSON.stringify({ deployments, pods }));
      await writeFile(
        join(folder.path, "templates/found.yaml"),
        `{{ $found := .Files.Get "found.json" | fromJson }}
         {{ include "signalbox.refuseOtherVersions" (list $ $found.deployments $found.pods) }}`,
      );
      return await run(["helm", "template", "signalbox", folder.path, ...LEAST, ...values]);
    }
    const firstChartsPod = (component, { instance = "signalbox", phase = "Running" } = {}) => ({
      metadata: {
        labels: {
          "app.kubernetes.io/name": "signalbox",
          "app.kubernetes.io/instance": instance,
          "app.kubernetes.io/component": component,
        },
      },
      status: { phase },
    });

    test("refuses a new image while the old one is deployed, and says how to stop callers first", async () => {
      const refusal = await renderBeside(await deployed(), [], "--set=image.tag=next").catch(String);
      expect(refusal).toContain(`another version of Signalbox is running (${SERVICES.join(", ")})`);
      const [vault, gateways] = serviceTiers();
      const spared = [...refusal.matchAll(/kubectl -n default delete deployment .*?(?:notin \((.*)\))?'$/gm)];
      const tiers = [[...gateways, ...vault].sort(), vault, undefined];
      expect(spared.map(([, names]) => names?.split(",").sort())).toEqual(tiers);
    });

    test("refuses while a pod of the first chart is still stopping, though its image has the same name", async () => {
      await expect(renderBeside([], [firstChartsPod("rack-controller")])).rejects.toThrow("running (rack-controller)");
    });

    test("goes on beside its own image, and beside what runs no service of this release", async () => {
      const own = await deployed();
      const harmless = [
        firstChartsPod("migrate"),
        firstChartsPod("console", { phase: "Failed" }),
        firstChartsPod("console", { instance: "other" }),
        { metadata: {} },
      ];
      const scaledDown = { spec: { replicas: 0, template: firstChartsPod("console") } };
      const pods = [...harmless, ...own.map(({ spec }) => spec.template)];
      expect(await renderBeside([...own, scaledDown], pods)).toContain("kind: Deployment");
    });
  });

  test("gives each service a base file before the site file, and restarts it when that changes", async () => {
    const [without, objects] = await Promise.all([
      chartObjects(LEAST),
      chartObjects([...LEAST, "--set", "baseFile=#"]),
    ]);
    expect(atob(ofKind(objects, "Secret")[0].data["base.toml"])).toBe("#");
    const checksum = ({ spec }) => spec.template.metadata.annotations["checksum/site-file"];
    for (const deployment of ofKind(objects, "Deployment")) {
      const [{ args }] = deployment.spec.template.spec.containers;
      expect(args.join(" ")).toContain("--config /etc/signalbox/base.toml --config /etc/signalbox/site.toml");
      expect(checksum(deployment)).not.toBe(checksum(ofKind(without, "Deployment")[0]));
    }
  });

  test.for([
    ["prometheusRule.rules=alerts.yaml", "must be the text of a Prometheus rules file"],
    ["image.repository=", "image.repository is required"],
    ["siteFile=", "siteFile is required"],
    ["certManager.enabled=true", "certManager.issuerRef.name is required"],
    ["defaults.replica=3", "'replica' not allowed"],
    ["services.switch-controler.replicas=3", "switch-controler"],
  ])("refuses %s", async ([value, message]) => {
    const least = ["--set", "image.repository=signalbox,siteFile=#"];
    await expect(renderChart([...least, "--set", value])).rejects.toThrow(message);
  });
});
