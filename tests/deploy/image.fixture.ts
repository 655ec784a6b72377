// Follows the Dockerfile line by line, each stage in a folder of its own. An instruction that it does not know is an error.
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BASE_PATH, baseImage, sandboxed } from "./sandbox.fixture.ts";
import { copyCheckout, ROOT, run } from "./shell.fixture.ts";

/** What a builder needs to reach the package registries from this machine. */
const NETWORK_FILES = ["/etc/resolv.conf", "/etc/hosts"].flatMap((path) => ["--ro-bind-try", path, path]);
const networkVariables = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /proxy$|registry$|_CA_CERTS$|^SSL_CERT_/i.test(name)),
  );

async function buildContext(path) {
  await copyCheckout(path);
  const rules = (await readFile(join(ROOT, ".dockerignore"), "utf8")).split("\n");
  for (const name of await readdir(path))
    if (!rules.includes(`!${name}`)) await rm(join(path, name), { recursive: true });
}

export async function buildImage(dir) {
  const context = join(dir, "context");
  await buildContext(context);
  const mounts = await baseImage(join(dir, "node"), { node: ["npm"] });
  const stages = {};
  let stage = {};

  const instructions = {
    async FROM(text) {
      const [, name = "final"] = /^node:24-\S+(?: AS (\w+))?$/.exec(text);
      stage = stages[name] = { root: join(dir, name), mounts, env: { PATH: BASE_PATH }, cwd: "/" };
      await run(["install", "-d", "-m", "1777", join(stage.root, "tmp")]);
    },
    async WORKDIR(cwd) {
      stage.cwd = cwd;
      await mkdir(join(stage.root, cwd), { recursive: true });
    },
    async COPY(text) {
      const [, from, source, target] = /^(?:--from=(\w+) )?(\S+) (\S+)$/.exec(text);
      const to = join(stage.root, target.startsWith("/") ? "" : stage.cwd, target);
      await mkdir(dirname(to), { recursive: true });
      await run(["cp", "-aT", join(from ? stages[from].root : context, source), to]);
    },
    async RUN(line) {
      const env = { ...networkVariables(), ...stage.env, HOME: "/root" };
      const step = await sandboxed({
        ...stage,
        env,
        mounts: [...mounts, ...NETWORK_FILES],
        command: ["sh", "-c", line],
      });
      const { status, stdout, stderr } = await step.ended;
      if (status !== 0) throw new Error(`RUN ${line} ended with status ${status}:\n${stdout}${stderr}`);
    },
    ENV(text) {
      const [name, value] = text.split("=");
      stage.env[name] = value.replace(/\$(\w+)/g, (_match, other) => stage.env[other]);
    },
    USER: (user) => Object.assign(stage, { user }),
    ENTRYPOINT: (text) => Object.assign(stage, { entrypoint: JSON.parse(text) }),
    CMD: (text) => Object.assign(stage, { command: JSON.parse(text) }),
  };
  for (const [, name, text] of (await readFile(join(ROOT, "Dockerfile"), "utf8")).matchAll(/^([^#\s]+) (.*)$/gm)) {
    await instructions[name](text);
  }
  return stage;
}
