// A real control plane on loopback. There is no node, so pods are made and deleted, but none runs.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "@signalbox/servers";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { CHART, EVERYTHING, LEAST, renderChart } from "./manifests.fixture.ts";
import { run, start } from "./shell.fixture.ts";

const dir = await mkdtemp(join(tmpdir(), "signalbox-kubernetes-"));
const kubeconfig = `--kubeconfig=${dir}/kubeconfig`;
const kubectl = (args, input?: string) => run(["kubectl", kubeconfig, `--cache-dir=${dir}/cache`, ...args], { input });
const dryRun = (text) =>
  kubectl(["apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-"], text);
// Without the migration's hook, since no job would ever end.
const helm = (values) => run(["helm", kubeconfig, "upgrade", "--install", "--no-hooks", "signalbox", CHART, ...values]);
const servers = [];

/** Stands in for another project's definition, and so checks an object's metadata but not its spec. */
const definition = (group, kind, plural = `${kind.toLowerCase()}s`) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind, plural },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});

beforeAll(async () => {
  const [etcd, peer, api] = [await freePort(), await freePort(), await freePort()].map((port) => `127.0.0.1:${port}`);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  await writeFile(join(dir, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  await writeFile(join(dir, "tokens.csv"), `${token},admin,1,system:masters\n`);
  const config = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster: { server: `https://${api}`, "certificate-authority": "tls/apiserver.crt" } }],
    users: [{ name: "test", user: { token } }],
  };
  await writeFile(join(dir, "kubeconfig"), JSON.stringify(config), { mode: 0o600 });

  const serve = (line) => servers.push(start(line.split(/\s+/), { cwd: dir }));
  serve(
    `etcd --listen-client-urls=http://${etcd} --advertise-client-urls=http://${etcd} --listen-peer-urls=http://${peer}`,
  );
  serve(`kube-apiserver --etcd-servers=http://${etcd} --bind-address=127.0.0.1 --secure-port=${api.split(":")[1]}
    --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24
    --cert-dir=tls --token-auth-file=tokens.csv --service-account-issuer=https://localhost
    --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key`);
  await vi.waitFor(() => kubectl(["get", "--raw=/readyz"]), { timeout: 180_000, interval: 1000 });
  serve(`kube-controller-manager ${kubeconfig} --secure-port=0 --leader-elect=false
    --controllers=deployment-controller,replicaset-controller,garbage-collector-controller`);

  await kubectl(["label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted"]);
  const items = [
    definition("cert-manager.io", "Certificate"),
    definition("monitoring.coreos.com", "ServiceMonitor"),
    definition("monitoring.coreos.com", "PrometheusRule"),
  ];
  await kubectl(["apply", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  await kubectl(["wait", "--for=condition=Established", "--all", "customresourcedefinitions"]);
});

afterAll(async () => {
  for (const server of servers) await server.stop("SIGKILL");
  await rm(dir, { recursive: true });
});

test.for([
  ["the least values", LEAST, "signalbox"],
  ["every option", EVERYTHING, "signalbox"],
  ["the longest release name", EVERYTHING, "a".repeat(53)],
])("a strict dry run passes with %s, under the restricted pod security standard", async ([, values, release]) => {
  expect(await dryRun(await renderChart(values, release))).toMatch(
    /^job\.batch\/.*-migrate created \(server dry run\)$/m,
  );
});

test("the same dry run refuses a misspelt field, and a pod that may gain privileges", async () => {
  const text = await renderChart(LEAST);
  await expect(dryRun(text.replace("livenessProbe", "lifenessProbe"))).rejects.toThrow("unknown field");
  await expect(dryRun(text.replace("Escalation: false", "Escalation: true"))).rejects.toThrow("violate PodSecurity");
});

test("a release upgrades from the least values to every option", async () => {
  await helm(LEAST);
  expect(await helm([...EVERYTHING, "--set=image.repository=signalbox,image.tag="])).toContain("REVISION: 2");
  expect(await kubectl(["get", "deployment/signalbox-component-manager", "-o=jsonpath={.spec.replicas}"])).toBe("3");
});

test("a new image is refused with nothing changed, and is installed after the commands that the refusal gives", async () => {
  const images = async (kind, path) =>
    new Set((await kubectl(["get", kind, `-o=jsonpath={.items[*].${path}}`])).split(" "));
  const podImages = () => images("pods", "spec.containers[0].image");
  const NEXT = [...LEAST, "--set=image.tag=next"];
  await helm(LEAST);
  await expect.poll(podImages).toEqual(new Set([expect.stringMatching(/^signalbox:\d/)]));
  const before = await podImages();

  const refusal = await helm(NEXT).catch(String);
  expect(refusal).toContain("another version of Signalbox is running");
  expect(await images("deployments", "spec.template.spec.containers[0].image")).toEqual(before);

  for (const command of refusal.match(/kubectl .*/g))
    await run(["sh", "-c", `${command} ${kubeconfig} --cache-dir=${dir}/cache`]);
  await helm(NEXT);
  await expect.poll(podImages).toEqual(new Set(["signalbox:next"]));
});
