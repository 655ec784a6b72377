// Builds dist/bin/signalbox.js. A bundle starts in a third of the time, and with a third of the memory, of the sources.
// A running site may start a service at any moment, so files are replaced one by one, each after those it refers to.
import { mkdir, readdir, readFile, rename, rm, stat, symlink, writeFile } from "node:fs/promises";
import { findPackageJSON } from "node:module";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";

const ROOT = join(import.meta.dirname, "..");
const DIST = join(ROOT, "dist");
const BIN = join(DIST, "bin");
const ENTRY = join(BIN, "signalbox.js");
const MIGRATIONS = join(ROOT, "packages/store/migrations");
const JOURNAL = "meta/_journal.json";
/** A process loads its chunks as it starts, so those of an earlier build are needed only briefly. */
const KEEP_OLD_CHUNKS_MS = 15 * 60_000;

async function replace(path: string, create: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${process.pid}`;
  await mkdir(dirname(path), { recursive: true });
  await create(draft);
  await rename(draft, path);
}

/** These read .proto files that lie beside them, so they stay where they are installed, linked from dist/node_modules. */
const installedAt = new Map<string, string>();
const leaveGrpcOut: Plugin = {
  name: "leave-grpc-out",
  setup({ onResolve }): void {
    onResolve({ filter: /^(@grpc\/[^/]+|grpc-health-check)$/ }, ({ path, importer }) => {
      installedAt.set(path, dirname(findPackageJSON(path, pathToFileURL(importer)) as string));
      return { external: true };
    });
  },
};

const { outputFiles } = await build({
  absWorkingDir: ROOT,
  entryPoints: { signalbox: "apps/cli/src/main.ts" },
  outdir: BIN,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node24",
  minify: true,
  keepNames: true,
  // For the CommonJS packages inside.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  // Its main file is UMD, which requires its parts at run time.
  alias: { "jsonc-parser": "./apps/cli/node_modules/jsonc-parser/lib/esm/main.js" },
  plugins: [leaveGrpcOut],
  write: false,
});

for (const [name, folder] of installedAt) {
  const link = join(DIST, "node_modules", name);
  await replace(link, (draft) => symlink(relative(dirname(link), folder), draft));
}

const migrations = (await readdir(MIGRATIONS)).filter((name) => name.endsWith(".sql"));
for (const name of [...migrations, JOURNAL]) {
  await replace(join(DIST, "migrations", name), async (draft) =>
    writeFile(draft, await readFile(join(MIGRATIONS, name))),
  );
}

await replace(join(DIST, "package.json"), (draft) => writeFile(draft, '{"type":"module"}\n'));
const entry = await stat(ENTRY).catch(() => undefined);
for (const { path, contents } of outputFiles.toSorted((a, b) => Number(a.path === ENTRY) - Number(b.path === ENTRY))) {
  await replace(path, (draft) => writeFile(draft, contents));
}

// Counted back from the build that was just replaced, whose chunks may be loading now.
const cutOff = (entry?.mtimeMs ?? 0) - KEEP_OLD_CHUNKS_MS;
for (const name of await readdir(BIN)) {
  if (name.endsWith(".js") && (await stat(join(BIN, name))).mtimeMs < cutOff)
    await rm(join(BIN, name), { force: true });
}
