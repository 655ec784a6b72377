import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { builtCli } from "@signalbox/testing/site";
import { expect, onTestFinished, test } from "vitest";
import type { TestSite } from "../site.fixture.ts";
import { environment, runCommand } from "./in-process.fixture.ts";

/** These need util-linux's `script`. */
export const terminalTest = test.runIf(process.platform === "linux");

export const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
const signalbox = () => `${quoted(process.execPath)} ${quoted(builtCli())}`;

/** Splits at spaces, except within single quotes. */
const wordsOf = (line) => line.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'(.*)'$/, "$1"));

/**
 * Runs command lines as an operator would type them, in the site's folder and with SIGNALBOX_DATA set.
 * Only `sh`, `follow` and `typed` start the built CLI. The rest run the command in this process.
 */
export function operatorOf({ address, servers }: Pick<TestSite, "address" | "servers">) {
  const { dir } = servers;
  const data = join(dir, "data");
  mkdirSync(data);
  writeFileSync(join(data, "site.json"), JSON.stringify({ api: address, events: servers.subscriber }));

  const run = (words, { env = {}, input = undefined } = {}) =>
    runCommand(wordsOf(words), { cwd: dir, env: { SIGNALBOX_DATA: data, ...env }, input });

  function start(program, args) {
    const child = spawn(program, args, { cwd: dir, env: environment({ SIGNALBOX_DATA: data }), detached: true });
    const ended = once(child, "close");
    onTestFinished(async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await ended;
    });
    return { child, status: ended.then(([status]) => status) };
  }

  const startLine = (line) => start("bash", ["-c", `set -o pipefail; signalbox() { ${signalbox()} "$@"; }; ${line}`]);

  /** Standard input stays open and silent, so a command that waited on it would hang. */
  async function sh(line) {
    const { child, status } = startLine(line);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
    return { status: await status, stdout, stderr };
  }

  async function ok(words, more?) {
    const result = await run(words, more);
    expect(result, `${words}: ${result.stderr}`).toMatchObject({ status: 0 });
    return result.stdout;
  }

  function collected({ child }) {
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      output += chunk;
    });
    return () => output;
  }

  return {
    run,
    sh,
    ok,
    save: (name, content) => writeFile(join(dir, name), content),
    json: async (words) => JSON.parse(await ok(`${words} --json`)),
    /** All that a failing command said. */
    async refused(words, more?) {
      const { status, stdout, stderr } = await run(words, more);
      expect(status, `${words}: ${stdout}${stderr}`).toBe(1);
      return stdout + stderr;
    },
    /** Leaves the command running until the test ends, and gives a reader of its output so far. */
    follow: (words) => collected(startLine(`signalbox ${words}`)),
    /** On a terminal, with each answer typed once its question is on the screen. An answer may be a function that gives one. */
    async typed(words, ...dialogue) {
      const started = start("script", ["-qec", `${signalbox()} ${words}`, "/dev/null"]);
      const screen = collected(started);
      for (const [question, answer] of dialogue) {
        await expect.poll(screen).toContain(question);
        started.child.stdin.write(typeof answer === "function" ? await answer() : answer);
      }
      return { status: await started.status, screen: screen() };
    },
  };
}
