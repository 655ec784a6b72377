import { appendFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CliError } from "@signalbox/cli/kit/errors";
import { readIfPresent, writeFileAtomically } from "@signalbox/servers";
import { tryLock } from "../file-lock.ts";

const LOCK_WAIT_MS = 60_000;

type Content = string | (() => string | Promise<string>);

/** Files that only their owner may read. Each is written whole or not at all, so an interrupted run can be repeated. */
export class SecretsFolder {
  readonly written: string[] = [];
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  pathOf(name: string): string {
    return join(this.#dir, name);
  }

  read(name: string): Promise<string | undefined> {
    return readIfPresent(join(this.#dir, name));
  }

  async write(name: string, content: Content): Promise<string> {
    const text = typeof content === "string" ? content : await content();
    const path = join(this.#dir, name);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFileAtomically(path, text);
    this.written.push(name);
    return text;
  }

  /** Writes the file unless it has this content already. */
  async update(name: string, text: string): Promise<void> {
    if ((await this.read(name)) !== text) await this.write(name, text);
  }

  /** Takes turns with the other commands that write here, so that none writes what another has just replaced. */
  async lock(): Promise<Disposable> {
    const path = this.pathOf("authority/lock");
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await appendFile(path, "", { mode: 0o600 });
    for (const giveUpAt = performance.now() + LOCK_WAIT_MS; performance.now() < giveUpAt; await sleep(100)) {
      const held = tryLock(path);
      if (held) return held;
    }
    throw new CliError(`another command is at work on ${this.#dir}; let it end, and try again`);
  }

  /** The file's content, which is made only if there is no such file. */
  async keep(name: string, content: Content): Promise<string> {
    return (await this.read(name)) ?? this.write(name, content);
  }
}
