// Known secrets go through a whole life cycle, with hardware that quotes them whenever it fails.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { BUNDLES, FaultKind, firmwareManifest, generateSite, JobKind } from "@signalbox/simulator";
import { simulatedSite, whereAre } from "@signalbox/testing/site";
import { afterAll, expect, test, vi } from "vitest";
import { startCollector } from "./collector.fixture.ts";
import { switchesOf, untilAllIn } from "./site.fixture.ts";

const SECRETS = {
  bmc: 'Bmc/7fQ2 "x9&Lm4z',
  nvos: "Nvos+3kT8?w1=Rb6y",
  profileToken: "Tok.5hJ0/d2+Vc8nPq",
  givenToken: "Giv.9sE4/a7+Kx1mZu",
  manifestLogin: "Url@2pW6:e5/Yg3t",
};
/** No secret, but it travels beside them, so a place that has it was searched in earnest. */
const MARKER = "marker-4d1f/c07a+9be3";

async function serveManifest() {
  const wanted = `Basic ${Buffer.from(`fetcher:${SECRETS.manifestLogin}`).toString("base64")}`;
  const host = { isDown: false, url: "" };
  const server = createServer(({ headers }, response) => {
    if (host.isDown || headers.authorization !== wanted) response.writeHead(500).end(headers.authorization);
    else response.end(firmwareManifest("2", BUNDLES.get("2.0.0")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close().closeAllConnections());
  host.url = `http://fetcher:${encodeURIComponent(SECRETS.manifestLogin)}@127.0.0.1:${server.address().port}/manifest`;
  return host;
}

const manifestHost = await serveManifest();
const collector = await startCollector();
afterAll(collector.stop);
for (const [name, value] of Object.entries(collector.environment)) vi.stubEnv(name, value);
afterAll(() => vi.unstubAllEnvs());
const profile = {
  rack_capabilities: { switch: { count: 2 } },
  firmware_object: { url: manifestHost.url, access_token_credential: "vendor" },
};
const signalbox = { log_level: "trace", metrics: { per_object: true } };
const site = await simulatedSite({ racks: 1, overrides: { rack_profiles: { NVL72: profile }, signalbox } });
afterAll(() => site[Symbol.asyncDispose]());
const { simulator, inventory } = site;
const running = await site.up();

const printed = [];
/** Runs a command, which must end with this status, and keeps all that it says. */
async function cli(status: number, ...words: string[]) {
  const result = await site.cli(...words);
  printed.push(result.stdout, result.stderr);
  expect(result, `${words.join(" ")}: ${result.stdout}${result.stderr}`).toMatchObject({ status });
  return result.stdout + result.stderr;
}

async function fileOf(name: string, content: string) {
  await writeFile(join(site.dir, name), content);
  return join(site.dir, name);
}

const inBytes = (secret: string) =>
  ["base64", "base64url", "hex"].map((encoding) => Buffer.from(`root:${secret}`).toString(encoding));
const quoting = (...secrets: string[]) =>
  [MARKER, ...secrets.flatMap((one) => [one, encodeURIComponent(one), JSON.stringify(one), ...inBytes(one)])].join(" ");

test("no secret reaches a log, an event, a span, a metric, an error or the database", {
  timeout: 300_000,
}, async () => {
  const generated = generateSite(2);
  const specs = generated.switches.slice(9, 11);
  const [one, other] = ["rack-02-switch-1", "rack-02-switch-2"];
  await simulator.addSwitches(specs.map((spec) => ({ ...spec, bmcPassword: SECRETS.bmc, nvosPassword: SECRETS.nvos })));
  inventory.expectedRacks = generated.expectedRacks;
  inventory.expectedSwitches.expected_switches = generated.expectedSwitches.expected_switches
    .slice(9, 11)
    .map((entry) => ({ ...entry, bmc_password: SECRETS.bmc, nvos_password: SECRETS.nvos }));
  const failOnce = (jobKind: JobKind, message: string) =>
    simulator.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: specs[0].bmcMac, jobKind, times: 1, message });
  const logins = quoting(SECRETS.bmc, SECRETS.nvos);
  const rack = async () => (await running.client.racks.getRack({ rackId: "rack-02" })).rack.state;

  // Bring-up, after an import that is refused, and with a job that fails. The rack then takes its profile's firmware.
  const broken = { ...inventory.expectedSwitches.expected_switches[0], bmc_mac_address: "none" };
  await cli(1, "import", await fileOf("broken.json", JSON.stringify({ expected_switches: [broken] })));
  await cli(0, "credential", "set", "token", "vendor", "--from-file", await fileOf("token", SECRETS.profileToken));
  await failOnce(JobKind.CERTIFICATE, logins);
  await site.importRacks(["rack-02"]);
  await untilAllIn(running, ["Ready", "Error"], 2);
  expect(await cli(0, "switch", "show", one, "--json")).toContain(MARKER);
  await cli(0, "switch", "resume", one, "--wait", "--yes");
  await expect.poll(rack).toBe("Ready");
  await untilAllIn(running, ["Ready"], 2);

  // Maintenance.
  // This reason is cut short in the middle of a password.
  await failOnce(JobKind.CERTIFICATE, `${MARKER} ${"word ".repeat(400)}`.slice(0, 1990) + SECRETS.bmc);
  const cut = await cli(1, "switch", "renew-certificate", one, "--direct", "--wait", "--yes", "--json");
  expect(cut).toContain("[red");
  expect(cut).not.toContain(SECRETS.bmc.slice(0, 4));
  await failOnce(JobKind.CERTIFICATE, logins);
  expect(await cli(1, "switch", "renew-certificate", one, "--direct", "--wait", "--yes")).toContain(MARKER);
  await cli(0, "switch", "reset", other, "--wait", "--yes");

  // Rack upgrades: with no manifest, with the profile's, and with a token of its own.
  const upgrade = ["rack", "upgrade", "rack-02", "--force", "--wait", "--yes"];
  manifestHost.isDown = true;
  expect(await cli(1, ...upgrade)).toContain("cannot fetch the manifest");
  manifestHost.isDown = false;
  await failOnce(JobKind.FIRMWARE, `${logins} ${quoting(SECRETS.profileToken)} from ${manifestHost.url}`);
  expect(await cli(1, ...upgrade)).toContain(MARKER);
  await untilAllIn(running, ["Ready", "Error"], 2);
  await cli(0, "switch", "resume", "--all", "--wait", "--yes");
  const manifest = await fileOf("manifest.json", firmwareManifest("2", BUNDLES.get("2.0.0")));
  const given = ["--manifest", manifest, "--token-file", await fileOf("token", SECRETS.givenToken)];
  await cli(0, ...upgrade, ...given);
  await untilAllIn(running, ["Ready"], 2);
  await failOnce(JobKind.FIRMWARE, `${logins} ${quoting(SECRETS.givenToken)}`);
  expect(
    await cli(1, "switch", "firmware", "update", one, "--direct", "--force", "--wait", "--yes", ...given),
  ).toContain(MARKER);

  // Configuration.
  await simulator.injectFault({ kind: FaultKind.NVUE_APPLY_FAILS, message: quoting(SECRETS.nvos) });
  const settings = { kind: "NvosSettings", selector: { all: true }, spec: { hostname: "{name}" } };
  await cli(0, "apply", "-f", await fileOf("settings.json", JSON.stringify(settings)));
  await expect.poll(() => cli(0, "get", "--json")).toContain(MARKER);
  await simulator.clearFaults();

  // Decommissioning.
  await failOnce(JobKind.FACTORY_RESET, logins);
  await cli(0, "switch", "decommission", one, "--yes");
  await expect.poll(() => cli(0, "switch", "show", one, "--json")).toMatch(/factory-reset job .* failed/);
  await cli(0, "switch", "resolve", one, "--again", "--wait", "--yes");
  await untilAllIn(running, ["Ready", "Decommissioning/Decommissioned"], 2);

  await cli(0, "switch", "pause", other, "--reason", MARKER, "--yes");
  for (const words of [["audit"], ["operation", "list"], ["expected", "list"], ["switch", "history", one]])
    await cli(0, ...words, "--json");
  const [{ id }] = await switchesOf(running);
  const more = { commands: printed.join(), spans: JSON.stringify(collector.spans) };
  const { marker, switchId, ...leaks } = await whereAre(
    { ...SECRETS, marker: MARKER, switchId: id },
    { site, running, more, thenStop: true },
  );
  const stores = ["commands", "database", "events", "logs", "streams", "support bundle", "write-ahead log"];
  expect(marker).toEqual(expect.arrayContaining(stores));
  expect(switchId).toEqual([...stores, "metrics", "spans"].sort());
  expect(leaks).toEqual({});
});
