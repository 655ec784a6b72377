// Which site a command would go to. Nothing listens on these addresses, and no call is made.
import { mkdir, mkdtempDisposable, readdir, readFile, realpath, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { contextsFile } from "@signalbox/cli/kit/contexts";
import { siteOptionsOf } from "@signalbox/cli/kit/site-choice";
import { buildProgram } from "@signalbox/launcher";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { runCommand } from "./in-process.fixture.ts";

const folder = await mkdtempDisposable(join(await realpath(tmpdir()), "signalbox-contexts-"));
const at = (name: string) => join(folder.path, name);
const CERTS = at("secrets/clients/admin");
let file: string;
let made = 0;
let initSaid: string;

const cli = (line: string, env = {}, cwd = folder.path) =>
  runCommand(line.split(" "), { cwd, env: { SIGNALBOX_CONTEXTS_FILE: file, ...env } });

async function refusal(line: string, env?, cwd?) {
  const { status, stderr } = await cli(line, env, cwd);
  expect(status).toBe(1);
  return stderr;
}

/** The options with which a command would run. */
async function chosen(line: string, env = {}) {
  for (const [name, value] of Object.entries({ SIGNALBOX_CONTEXTS_FILE: file, ...env })) vi.stubEnv(name, value);
  const program = buildProgram();
  const command = program.commands.find((each) => each.name() === "events").action(() => {});
  await program.parseAsync(["events", ...line.split(" ").filter(Boolean)], { from: "user" });
  const { context, api, data, certs, eventsUrl } = await siteOptionsOf(command);
  return { context, site: api ?? data, certs, eventsUrl };
}

beforeAll(async () => {
  initSaid = (await runCommand(["init", at("secrets")])).stderr;
  await mkdir(at("lab/.signalbox"), { recursive: true });
  await writeFile(at("lab/.signalbox/kind"), "up\n");
});
beforeEach(async () => {
  file = at(`config-${made++}/contexts.json`);
  await cli("context add prod --api 127.0.0.2:1 --certs secrets/clients/admin --events-url tls://127.0.0.2:2 --use");
  await cli("context add lab --data lab/.signalbox");
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => folder.remove());

const PROD = { context: "prod", site: "127.0.0.2:1", certs: CERTS, eventsUrl: "tls://127.0.0.2:2" };
const LAB = { context: "lab", site: at("lab/.signalbox") };
const LEFT_OVER = { SIGNALBOX_API: "127.0.0.3:1", SIGNALBOX_CERTS: "old", SIGNALBOX_EVENTS_URL: "nats://127.0.0.3:2" };

test.each([
  ["", {}, PROD],
  ["", { SIGNALBOX_CONTEXT: "", SIGNALBOX_CERTS: "old" }, PROD],
  ["--certs mine", {}, { ...PROD, certs: "mine" }],
  ["", { SIGNALBOX_CONTEXT: "lab" }, LAB],
  ["--context lab", LEFT_OVER, LAB],
  ["--context prod", { SIGNALBOX_CONTEXT: "lab", SIGNALBOX_DATA: "old" }, PROD],
  ["--api 127.0.0.4:1", { SIGNALBOX_CONTEXT: "prod" }, { site: "127.0.0.4:1" }],
  ["--data here", {}, { site: "here" }],
  ["", { SIGNALBOX_API: "127.0.0.3:1" }, { site: "127.0.0.3:1" }],
  ["", { SIGNALBOX_DATA: "there" }, { site: "there" }],
  ["--events-url nats://127.0.0.4:2", {}, { site: ".signalbox", eventsUrl: "nats://127.0.0.4:2" }],
])("%j with %j goes to one site, with nothing of another", async (line, env, expected) => {
  expect(await chosen(line, env)).toEqual(expected);
});

test.each([
  ["status --context prod --api 127.0.0.4:1", {}, "--context and --api each name a site"],
  ["status --context prod --data x", {}, "--context and --data each name a site"],
  ["status --context prod --context lab", {}, "can be given only once"],
  ["status", { SIGNALBOX_CONTEXT: "lab", SIGNALBOX_API: "127.0.0.3:1" }, "SIGNALBOX_CONTEXT and SIGNALBOX_API each"],
  ["status --context=", {}, 'there is no context ""'],
  ["status --context prd", {}, 'there is no context "prd"'],
  ["backup file", {}, "the context prod names an API, but this needs a site's folder"],
  ["console logins", {}, "the context prod names an API"],
  ["sim faults", {}, "the context prod names an API"],
  ["restore file --config x --context lab", {}, "takes no --context"],
  ["context add prod --api 127.0.0.4:1", {}, "the context prod exists"],
  ["context add new", { SIGNALBOX_API: "127.0.0.3:1" }, "needs either --api or --data"],
  ["context add new --api nowhere", {}, "--api takes HOST:PORT"],
  ["context add new --api 127.0.0.4:1 --certs lab", {}, "ca.crt: no such file"],
  ["context add new --data lab --events-url nats://a:hunter2@127.0.0.4", {}, "takes no login"],
  ["context add a/b --data lab", {}, "a context's name has"],
  ["context set prod --api=", {}, "needs either --api or --data"],
  ["context use prd", {}, "there is no context"],
])("%j with %j is refused, and changes nothing", async (line, env, message) => {
  const before = await readFile(file, "utf8");
  expect(await refusal(line, env)).toContain(message);
  expect(await readFile(file, "utf8")).toBe(before);
  expect(await readdir(join(file, ".."))).toEqual(["contexts.json"]);
});

test("a site in the working folder, even a stopped one, is never passed over for the current context", async () => {
  expect(await refusal("status", {}, at("lab"))).toContain("say which with --context prod or --data .signalbox");
  await cli("context use lab");
  expect(await refusal("status", {}, at("lab"))).toContain(`there is no ${at("lab/.signalbox/site.json")}`);
});

test("a confirmation names the context or the site", async () => {
  const line = "credential delete site-bmc";
  expect(await refusal(line)).toContain("on the context prod (127.0.0.2:1), this would remove");
  expect(await refusal(`${line} --api 127.0.0.4:1`)).toContain("on the site at 127.0.0.4:1, this would");
});

test("contexts are listed, changed, completed and deleted, in a private file without keys", async () => {
  await cli("context set prod --api 127.0.0.5:1 --events-url=");
  expect(JSON.parse((await cli("context list --json")).stdout)).toEqual([
    { name: "prod", api: "127.0.0.5:1", certs: CERTS, current: true },
    { name: "lab", data: LAB.site, current: false },
  ]);
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(await cli("context current", { SIGNALBOX_API: "127.0.0.3:1" })).toMatchObject({
    stdout: "prod\n",
    stderr: expect.stringContaining("SIGNALBOX_API is set"),
  });
  expect((await cli("__complete -- context use ")).stdout).toBe("prod\nlab\n");
  expect((await cli("__complete -- status --context l")).stdout).toBe("lab\n");
  await cli("context delete prod");
  expect(await refusal("context current")).toContain("there is no current context");
  expect(await chosen("")).toEqual({ site: ".signalbox" });
});

test("a damaged file is named and kept, and does not stop a command that names its site", async () => {
  await writeFile(file, "{");
  for (const line of ["status", "context add new --data lab"])
    expect(await refusal(line)).toContain(`${file}: not valid JSON`);
  expect(await readFile(file, "utf8")).toBe("{");
  expect(await chosen("--data here")).toEqual({ site: "here" });
});

test("a home folder that cannot be entered does not stop a command that uses no context", async () => {
  // Unlike a lack of rights, a loop also stops root.
  await symlink(at("loop"), at("loop"));
  expect(await chosen("", { SIGNALBOX_CONTEXTS_FILE: at("loop/contexts.json") })).toEqual({ site: ".signalbox" });
});

test.each([
  ["--api 127.0.0.4:1 --data here", {}, "127.0.0.4:1"],
  ["--api 127.0.0.3:1 --api 127.0.0.4:1", {}, "127.0.0.4:1"],
  ["--api 127.0.0.4:1", { SIGNALBOX_DATA: "there" }, "127.0.0.4:1"],
  ["--data here", { SIGNALBOX_API: "127.0.0.3:1" }, "here"],
  ["", { SIGNALBOX_API: "127.0.0.3:1", SIGNALBOX_DATA: "there" }, "127.0.0.3:1"],
])("%j with %j names the site that it named in 0.1.0", async (line, env, site) => {
  expect(await chosen(line, env)).toEqual({ site });
});

test("the line that init prints adds a context", async () => {
  await cli(/context add .*/.exec(initSaid)[0]);
  expect(await chosen("--context localhost")).toEqual({ context: "localhost", site: "localhost:1079", certs: CERTS });
});

test("the file is under the user's folder of settings", () => {
  expect(contextsFile({ XDG_CONFIG_HOME: "/x" })).toBe("/x/signalbox/contexts.json");
  expect(contextsFile({ XDG_CONFIG_HOME: "" })).toMatch(/\/\.config\/signalbox\/contexts\.json$/);
});
