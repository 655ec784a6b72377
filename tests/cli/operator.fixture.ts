import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

const ENTRY = join(import.meta.dirname, "../../dist/bin/signalbox.js");

export const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
const SIGNALBOX = `${quoted(process.execPath)} ${quoted(ENTRY)}`;

/** A developer's own variables must not send a test to another site. */
function environment(more) {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("SIGNALBOX_"));
  return { ...Object.fromEntries(kept), ...more };
}

/** Runs command lines as an operator would type them, in the site's folder and with SIGNALBOX_DATA set. */
export function operatorOf({ dir, data }) {
  function start(program, args) {
    const child = spawn(program, args, { cwd: dir, env: environment({ SIGNALBOX_DATA: data }), detached: true });
    const ended = once(child, "close");
    onTestFinished(async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await ended;
    });
    return { child, status: ended.then(([status]) => status) };
  }

  const startLine = (line) => start("bash", ["-c", `set -o pipefail; signalbox() { ${SIGNALBOX} "$@"; }; ${line}`]);

  /** Standard input stays open and silent, so a command that waited on it would hang. */
  async function sh(line) {
    const { child, status } = startLine(line);
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
    return { status: await status, stdout, stderr };
  }

  async function ok(words) {
    const result = await sh(`signalbox ${words}`);
    expect(result, words).toMatchObject({ status: 0 });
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
    sh,
    ok,
    json: async (words) => JSON.parse(await ok(`${words} --json`)),
    /** All that a failing command said. */
    async refused(words) {
      const { status, stdout, stderr } = await sh(`signalbox ${words}`);
      expect(status, `${words}: ${stdout}${stderr}`).toBe(1);
      return stdout + stderr;
    },
    /** Leaves the command running until the test ends, and gives a reader of its output so far. */
    follow: (words) => collected(startLine(`signalbox ${words}`)),
    /** On a terminal, with each answer typed once its question is on the screen. */
    async typed(words, ...dialogue) {
      const started = start("script", ["-qec", `${SIGNALBOX} ${words}`, "/dev/null"]);
      const screen = collected(started);
      for (const [question, answer] of dialogue) {
        await expect.poll(screen).toContain(question);
        started.child.stdin.write(answer);
      }
      return { status: await started.status, screen: screen() };
    },
  };
}
