// Fills dist/package with what the npm package ships: the current build of the CLI, and the client library with its types.
import { execFileSync } from "node:child_process";
import { cp, glob, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

const ROOT = join(import.meta.dirname, "..");
const PACKAGES = join(ROOT, "packages");
const OUT = join(ROOT, "dist/package");
const TYPES = join(OUT, "types");

const sourceOf = createRequire(join(ROOT, "apps/cli/package.json")).resolve;
const entryPoints = {
  index: sourceOf("@signalbox/client"),
  api: sourceOf("@signalbox/proto/api"),
  forge: sourceOf("@signalbox/proto/forge"),
};

await rm(OUT, { recursive: true, force: true });
await cp(join(await realpath(join(ROOT, "dist/bin/signalbox.js")), "../.."), OUT, { recursive: true });

await build({
  absWorkingDir: ROOT,
  entryPoints,
  outdir: join(OUT, "client"),
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  // The library runs on its user's Node, which may be older than the command's.
  target: "node20",
  banner: { js: 'import{createRequire}from"node:module";const require=createRequire(import.meta.url);' },
  external: Object.keys(manifest.dependencies),
});

const project = join(OUT, "tsconfig.json");
const compilerOptions = {
  noEmit: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: PACKAGES,
  outDir: TYPES,
};
// tsc writes no declarations for what it reaches only through node_modules.
const files = [...Object.values(entryPoints), sourceOf("@signalbox/model"), sourceOf("@signalbox/proto/grpc")];
await writeFile(project, JSON.stringify({ extends: join(ROOT, "tsconfig.base.json"), compilerOptions, files }));
execFileSync(join(ROOT, "node_modules/.bin/tsc"), ["--project", project], { stdio: "inherit" });
await rm(project);

// The workspace's packages are not installed beside the declarations, so those name each other by path.
for await (const file of glob(join(TYPES, "**/*.d.ts"))) {
  const pathTo = (name: string): string => relative(dirname(file), join(TYPES, relative(PACKAGES, sourceOf(name))));
  const text = await readFile(file, "utf8");
  await writeFile(
    file,
    text.replace(/"(@signalbox\/[^"]+)"/g, (_match, name: string) => `"./${pathTo(name)}"`),
  );
}
