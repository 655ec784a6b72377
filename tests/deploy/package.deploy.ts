import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { attempt, copyCheckout, newcomer, ROOT, run, start } from "./shell.fixture.ts";

const user = await newcomer();
const repository = join(user.home, "repository");
const sh = (line) => run(["sh", "-ec", line], user.options);

beforeAll(async () => {
  await run(["npm", "pack", "--pack-destination", user.home], { env: { ...user.options.env, HOME: process.env.HOME } });
  await copyCheckout(repository, user.options);
  await sh("cd repository; git init -q; git add .; git -c user.name=test -c user.email=test@localhost commit -qm All");
  await sh("mkdir 'from tarball'; cd 'from tarball'; npm init -y; npm install ../signalbox-*.tgz");
});
afterAll(() => user.remove());

const installed = () => join(user.home, "from tarball/node_modules/.bin/signalbox");

test("from a tarball, the demo finds or provides all that it needs", async () => {
  expect(await sh("cd 'from tarball'; npx signalbox demo --once")).toContain("All 9 switches are Ready");
});

test("from a git URL, with npm alone", async () => {
  await sh(`mkdir from-git; cd from-git; npm init -y; npm install git+file://${repository}`);
  expect(await sh("from-git/node_modules/.bin/signalbox demo --once")).toContain("All 9 switches are Ready");
});

test("a program that uses the library type-checks, and reads a running site", async () => {
  const demo = start([installed(), "demo"], user.options);
  onTestFinished(() => demo.stop());
  await expect.poll(() => demo.output.stdout).toContain("9/9 Ready");
  expect(demo.output.stdout).toContain("  signalbox switch list");
  expect(demo.output.stdout).not.toContain("./run");

  const program = `
    import { connect, listSwitches, readSite, subscribe } from "signalbox";
    import { SwitchFilter } from "signalbox/api";
    import { VersionRequest } from "signalbox/forge";
    const site = await readSite(".signalbox");
    const client = connect({ address: site.api });
    for await (const one of listSwitches(client, SwitchFilter.create({ rackId: "rack-01" }))) {
      // @ts-expect-error Types that failed to resolve would allow this.
      console.log(one.nickname ?? one.name);
    }
    console.log((await client.forge.version(VersionRequest.create())).buildVersion);
    client.close();
    for await (const { kind } of await subscribe({ ...site.events, from: "newest", follow: false })) console.log(kind);`;
  const file = join(user.home, "from tarball/program.mjs");
  await writeFile(file, program);
  const strict = ["--ignoreConfig", "--noEmit", "--checkJs", "--strict", "--module", "nodenext", "--lib", "esnext"];
  await run([join(ROOT, "node_modules/.bin/tsc"), ...strict, "--types", "node", file], { cwd: join(file, "..") });
  const { version } = JSON.parse(await readFile(join(ROOT, "package.json"), "utf8"));
  expect((await run(["node", file], user.options)).split("\n")).toEqual(
    expect.arrayContaining(["rack-01-switch-9", `signalbox ${version}`, "switch.state"]),
  );
});

test("with nothing to provide a program, the command says what to install", async () => {
  const bare = join(user.home, "bare");
  await mkdir(bare);
  for (const tool of ["sh", "dirname", "readlink", "mkdir", "sed", "ln", "tr"]) {
    await symlink((await sh(`command -v ${tool}`)).trim(), join(bare, tool));
  }
  const env = { PATH: bare, HOME: user.home, SIGNALBOX_TOOLS: "no-tools" };
  expect(await attempt([installed(), "--version"], { ...user.options, env })).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("Signalbox needs Node.js 24 or newer, and could not provide it. Install it"),
  });
});
