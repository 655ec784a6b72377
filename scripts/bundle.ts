// Builds dist/bin/signalbox.js. A bundle starts in a third of the time, and with a third of the memory, of the sources.
// Each build has a folder of its own, to which that path is a link. A running site keeps to the build that it started
// with, so a service that restarts never brings newer code or migrations among the others.
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, symlink, utimes, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { bundlePage } from "./bundle-page.ts";

const ROOT = join(import.meta.dirname, "..");
const DIST = join(ROOT, "dist");
const BIN = join(DIST, "bin");
const BUILDS = join(DIST, "builds");
const ENTRY = join(BIN, "signalbox.js");
const MIGRATIONS = join(ROOT, "packages/store/migrations");
const JOURNAL = "meta/_journal.json";
/** A running site touches the entry file of its build far more often than this. */
const KEEP_UNUSED_MS = 60 * 60_000;

async function replace(path: string, create: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${process.pid}`;
  await mkdir(dirname(path), { recursive: true });
  await create(draft);
  await rename(draft, path);
}

const { outputFiles } = await build({
  absWorkingDir: ROOT,
  entryPoints: { signalbox: "apps/launcher/src/main.ts" },
  outdir: BIN,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node24",
  // Names stay as they are. `keepNames` would restore them at run time, at a cost to every closure.
  minifySyntax: true,
  minifyWhitespace: true,
  // For the CommonJS packages inside.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  // Its main file is UMD, which requires its parts at run time.
  alias: { "jsonc-parser": "./packages/inventory/node_modules/jsonc-parser/lib/esm/main.js" },
  // These read .proto files that lie beside them, so they are dependencies of the package instead.
  external: ["@grpc/*", "grpc-health-check"],
  write: false,
});

const files = new Map(outputFiles.map(({ path, contents }) => [relative(DIST, path), contents]));
for (const name of [...(await readdir(MIGRATIONS)).filter((name) => name.endsWith(".sql")), JOURNAL]) {
  files.set(join("migrations", name), await readFile(join(MIGRATIONS, name)));
}
for (const [name, contents] of await bundlePage()) files.set(join("console", name), contents);

const digest = createHash("sha256");
for (const [name, contents] of files) digest.update(name).update(contents);
const folder = join(BUILDS, digest.digest("hex").slice(0, 12));
for (const [name, contents] of files) await replace(join(folder, name), (draft) => writeFile(draft, contents));
await replace(join(DIST, "package.json"), (draft) => writeFile(draft, '{"type":"module"}\n'));

// A command may be starting from the build that is about to be replaced.
const now = new Date();
if (existsSync(ENTRY)) await utimes(ENTRY, now, now);
await replace(ENTRY, (draft) => symlink(relative(BIN, join(folder, "bin/signalbox.js")), draft));

for (const name of await readdir(BUILDS)) {
  const usedAt = statSync(join(BUILDS, name, "bin/signalbox.js"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (now.getTime() - usedAt > KEEP_UNUSED_MS) await rm(join(BUILDS, name), { recursive: true, force: true });
}
