// Stores what a release promises, in a folder named after its version. The tests need only that folder.
//
//   node tests/release/record.ts CHECKOUT [PART...]
//
// CHECKOUT is a built checkout of the release. With no PART, everything is recorded.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { packFolder } from "./folders.fixture.ts";
import { recordSite, until } from "./record-site.ts";
import { BUF, pathIn } from "./releases.fixture.ts";
import { metricFacts, SURFACES } from "./surface.fixture.ts";

const run = promisify(execFile);
const [folder, ...asked] = process.argv.slice(2);
if (!folder) throw new Error("name a built checkout of the release");
const root = resolve(folder);
const entry = join(root, "dist/bin/signalbox.js");
const { version } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));

const store = (name: string, value: unknown) => writeFile(pathIn(version, name), `${JSON.stringify(value, null, 2)}\n`);

async function surface(): Promise<void> {
  const surfaces = {};
  for (const [name, read] of Object.entries(SURFACES)) {
    const { facts, required } = await read(root);
    surfaces[name] = { facts: [...new Set(facts)], required };
  }
  await store("surface.json", surfaces);
}

/** Two versions of the services never run together, and of RMS and NSM Signalbox is only a client. */
async function protos(): Promise<void> {
  const leftOut = ["signalbox/internal", "rms", "nsm"].map((path) => `--exclude-path=proto/${path}`);
  const output = `--output=${pathIn(version, "protos.binpb.gz")}`;
  await run(BUF, ["build", "--exclude-source-info", ...leftOut, output], { cwd: root });
}

/** A series appears only once it has a sample, so the demo is given the work that brings out each. */
async function metrics(): Promise<void> {
  await using dir = await mkdtempDisposable(join(tmpdir(), "signalbox-record-"));
  const data = join(dir.path, "data");
  const cli = (line: string) => run(process.execPath, [entry, ...line.split(" "), "--data", data]);
  const env = { ...process.env, SIGNALBOX_METRICS__PER_OBJECT: "true" };
  const demo = spawn(process.execPath, [entry, "demo", "--data", data], {
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(demo, "exit");
  try {
    await until(
      "the rack is Ready",
      async () => JSON.parse((await cli("rack list --json")).stdout)[0].state === "Ready",
    );
    const resource = { kind: "NvosSettings", switch: "rack-01-switch-1", spec: { hostname: "one" } };
    await writeFile(join(dir.path, "resource.json"), JSON.stringify(resource));
    await cli(`apply -f ${join(dir.path, "resource.json")}`);
    await until("the resource is applied", async () => /True/.test((await cli("get")).stdout));
    await cli("sim inject job-fails rack-01-switch-2");
    await cli("switch certificate rack-01-switch-2 --yes --wait").catch(() => {});
    await cli("sim inject job-stuck rack-01-switch-3");
    await cli("switch certificate rack-01-switch-3 --yes");
    const [{ targets }] = JSON.parse(await readFile(join(data, "targets.json"), "utf8"));
    const pages = await Promise.all(targets.map(async (address) => (await fetch(`http://${address}/metrics`)).text()));
    await store("metrics.json", metricFacts(pages.join("\n").split("\n")));
  } finally {
    demo.kill();
    await ended;
  }
}

/** What `init` wrote, without keys, certificates and the console's login, and with examples for the passwords. */
async function secrets(): Promise<void> {
  await using dir = await mkdtempDisposable(join(tmpdir(), "signalbox-record-"));
  await run(process.execPath, [entry, "init", dir.path, "--postgres", "localhost:5432", "--nats", "localhost:4222"]);
  // init.sql is left out because its verifiers are those of the replaced passwords.
  const files = await packFolder(dir.path, /\.(key|crt)$|init\.sql$|logins\.json$|console-password$/);
  for (const name of Object.keys(files).filter((name) => /^authority\/|^postgres\/password$/.test(name))) {
    const [password, example] = [files[name].trim(), `example-${name.split("/").slice(-2).join("-")}`];
    for (const path in files) files[path] = files[path].replaceAll(password, example);
  }
  await store("secrets.json", files);
}

const PARTS = { surface, protos, metrics, secrets, site: () => recordSite(entry, pathIn(version, "")) };

await mkdir(pathIn(version, ""), { recursive: true });
for (const part of asked.length > 0 ? asked : Object.keys(PARTS)) {
  if (!(part in PARTS)) throw new Error(`${part} is not one of ${Object.keys(PARTS).join(", ")}`);
  await PARTS[part]();
}
