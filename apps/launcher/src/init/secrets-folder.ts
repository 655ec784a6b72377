import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readIfPresent, writeFileAtomically } from "@signalbox/servers";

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

  /** The file's content, which is made only if there is no such file. */
  async keep(name: string, content: Content): Promise<string> {
    return (await this.read(name)) ?? this.write(name, content);
  }
}
