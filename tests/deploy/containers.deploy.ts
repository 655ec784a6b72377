// One site, in order: brought up from the Compose file, restarted, and then taken over by the chart's pods.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startEngine } from "./engine.fixture.ts";
import { chartObjects, composeServices, LEAST, ofKind } from "./manifests.fixture.ts";
import { maySandbox } from "./sandbox.fixture.ts";
import { run } from "./shell.fixture.ts";

const PASSWORD = "a long enough password";

describe.skipIf(!maySandbox())("as root on Linux", () => {
  const cleanUp = new AsyncDisposableStack();
  const site = {};
  beforeAll(async () => {
    site.dir = cleanUp.adopt(await mkdtemp(join(tmpdir(), "signalbox-containers-")), (dir) =>
      rm(dir, { recursive: true }),
    );
    site.engine = await startEngine(site.dir, cleanUp);
    site.services = await composeServices();
  });
  afterAll(() => cleanUp.disposeAsync());

  const up = () =>
    site.engine.up(
      site.services,
      Object.keys(site.services).filter((name) => name !== "cli"),
    );
  async function cli(line, input?: string) {
    return (await site.engine.create("cli", { ...site.services.cli, command: line.split(" ") }, input)).completed();
  }
  const states = async () => JSON.parse(await cli("switch list --json")).map(({ state }) => state);
  const NINE_READY = Array(9).fill("Ready");

  /** Logs in, and asks the API through the console. */
  async function askConsole(container, name = "ada", password = PASSWORD) {
    const script = `
      const post = (path, body, cookie = "") => fetch("http://127.0.0.1:8080/api/" + path, {
        method: "POST", body: JSON.stringify(body),
        headers: { "content-type": "application/json", "x-signalbox-console": "1", cookie } });
      const login = await post("login", ${JSON.stringify({ name, password })});
      const reply = await post("call/explainSwitch", { switch: "rack-01-switch-1" }, login.headers.get("set-cookie").split(";")[0]);
      console.log((await fetch("http://127.0.0.1:8080/")).status, reply.status, await reply.text());`;
    const { stdout, stderr } = await container.exec(["node", "--input-type=module", "-e", script]);
    return stdout + stderr;
  }

  async function stopInOrder(names) {
    for (const name of names) expect(await site.containers.get(name).stop(), name).toMatchObject({ status: 0 });
  }

  test("the image's build steps leave the package, and a user who is not root", async () => {
    const { root, user } = site.engine.image;
    expect(user).toBe("999:999");
    expect(existsSync(join(root, "src"))).toBe(false);
    console.log(
      `The image adds ${Number.parseInt(await run(["du", "-sm", "--apparent-size", root]), 10)} MiB to its base.`,
    );
  });

  test("the Compose file brings simulated switches to Ready, and its CLI and console reach them", async () => {
    site.containers = await up();
    await expect.poll(states).toEqual(NINE_READY);
    await expect.poll(async () => JSON.parse(await cli("rack list --json"))).toMatchObject([{ state: "Ready" }]);
    expect(await cli("sim show rack-01-switch-1 --simulator simulator:8800")).toMatch(/power/i);
    await cli("apply -f -", '{ "kind": "NvosSettings", "switch": "rack-01-switch-1", "spec": { "hostname": "one" } }');
    await expect.poll(() => cli("get")).toMatch(/rack-01-switch-1 .* 1\/1 +True/);

    const first = await readFile(join(site.engine.volumePath("secrets"), "clients/admin/console-password"), "utf8");
    expect(await askConsole(site.containers.get("console"), "admin", first.trim())).toMatch(/^200 200 /);
    await cli("console add-login ada --file /console/logins.json", PASSWORD);
    expect(await askConsole(site.containers.get("console"))).toMatch(/^200 200 .*rack-01-switch-1/);
    for (const [name, { output }] of site.containers)
      expect(output.stdout + output.stderr, name).not.toMatch(/unknown (variable|key)|Violation/);
  });

  test("every container stops cleanly, and a second start keeps the site and its passwords", async () => {
    await stopInOrder([...site.containers.keys()].reverse());
    site.containers = await up();
    expect(await states()).toEqual(NINE_READY);
    await cli("switch certificate rack-01-switch-2 --yes --wait");
  });

  test("the chart's pods take the site over, with the same servers and secrets", async () => {
    const objects = await chartObjects(LEAST);
    const pods = ofKind(objects, "Job", "Deployment").map(({ spec }) => spec.template.spec);
    await stopInOrder(pods.map(({ containers }) => containers[0].name));

    const siteFolder = join(site.dir, "site");
    await mkdir(siteFolder);
    await writeFile(join(siteFolder, "site.toml"), ofKind(objects, "Secret")[0].data["site.toml"], "base64");
    const folderOf = (secret) =>
      secret === "signalbox-site"
        ? siteFolder
        : join(site.engine.volumePath("secrets"), secret.replace("signalbox-", ""));

    const started = {};
    for (const { containers, volumes, securityContext } of pods) {
      const [{ name, image, args, env = [], volumeMounts, ports, readinessProbe, securityContext: own }] = containers;
      started[name] = await site.engine.create(name === "component-manager" ? "signalbox-api" : name, {
        image,
        command: args,
        environment: Object.fromEntries(env.map(({ name, value }) => [name, value])),
        user: `${securityContext.runAsUser}:${securityContext.runAsGroup}`,
        read_only: own.readOnlyRootFilesystem,
        volumes: volumeMounts.map((mount) => ({
          type: "bind",
          source: folderOf(volumes.find((volume) => volume.name === mount.name).secret.secretName),
          target: mount.mountPath,
          read_only: mount.readOnly,
        })),
      });
      const { path, port } = readinessProbe?.httpGet ?? {};
      const url = `http://127.0.0.1:${ports?.find((each) => each.name === port).containerPort}${path}`;
      await (path ? started[name].passes(["wget", "-q", "-O", "/dev/null", url]) : started[name].completed());
    }
    await cli(
      "switch certificate rack-01-switch-3 --yes --wait --api signalbox-api:1079 --server-name component-manager",
    );
    expect(await askConsole(started.console)).toMatch(/^200 200 .*rack-01-switch-1/);
  });
});
