// The rules of the layout. Biome checks the rest: that a source imports only what its package.json declares, and that
// no files import each other in a circle.
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "..");
const read = (path) => readFileSync(join(ROOT, path), "utf8");

const manifests = globSync("{apps,packages}/*/package.json", { cwd: ROOT }).map((path) => ({
  folder: dirname(path),
  ...JSON.parse(read(path)),
}));
const folders = new Map(manifests.map(({ name, folder }) => [name, folder]));

/** For each folder of the workspace, the folders that it depends on. */
const graph = new Map(
  manifests.map(({ folder, dependencies = {} }) => [
    folder,
    Object.keys(dependencies).flatMap((name) => folders.get(name) ?? []),
  ]),
);

const isApp = (folder) => folder.startsWith("apps/");

function sources(folder) {
  const exclude = ["**/*.test.ts", "**/*.fixture.ts", "**/gen/**"];
  return globSync(`${folder}/{src,page}/**/*.{ts,tsx}`, { cwd: ROOT, exclude });
}

const testFiles = globSync("{apps/*/src,packages/*/src,bench,tests}/**/*.{test,fixture}.ts", {
  cwd: ROOT,
  exclude: ["**/node_modules"],
});

function imports(file) {
  return [...read(file).matchAll(/(?:\bfrom |^import |\bimport\()"([^"]+)"/gm)].map(([, name]) => name);
}

function reachable(folder) {
  const found = new Set(graph.get(folder));
  for (const each of found) for (const next of graph.get(each)) found.add(next);
  return found;
}

test("only the launcher depends on apps, and the test kit on the simulator", () => {
  const edges = [...graph].flatMap(([from, all]) => all.filter(isApp).map((to) => [from, to]));
  expect(edges.filter(([from]) => from !== "apps/launcher")).toEqual([["packages/testing", "apps/simulator"]]);
});

test("nothing that ships depends on the test kit", () => {
  expect([...graph.keys()].filter((folder) => reachable(folder).has("packages/testing"))).toEqual([]);
});

test("no package depends on itself through others", () => {
  expect([...graph.keys()].filter((folder) => reachable(folder).has(folder))).toEqual([]);
});

test("no source imports another package's code by a relative path", () => {
  const leaves = (folder, file, name) =>
    /^\..*\.tsx?$/.test(name) && !join(dirname(file), name).startsWith(`${folder}/`);
  const offenders = [...graph.keys()].flatMap((folder) =>
    sources(folder).filter((file) => imports(file).some((name) => leaves(folder, file, name))),
  );
  expect(offenders).toEqual([]);
});

test("the simulator shares only the protocol definitions with the product", () => {
  expect([...reachable("apps/simulator")]).toEqual(["packages/proto"]);
});

test("the CLI is a client of the API, and reaches neither the database nor the services' bus", () => {
  expect([...reachable("apps/cli")].sort()).toEqual([
    "packages/client",
    "packages/inventory",
    "packages/model",
    "packages/nico",
    "packages/proto",
  ]);
});

test("the model does no I/O", () => {
  const files = sources("packages/model");
  const libraries = new Set(files.flatMap(imports).filter((name) => !name.startsWith(".")));
  // Node's two modules are there for a hash and for parsing addresses.
  expect([...libraries].sort()).toEqual(["node:crypto", "node:net", "zod"]);
  const io = /\b(fetch|connect|createConnection|createServer|setTimeout|setInterval)\(|\b(process|console)\.\w/;
  expect(files.filter((file) => io.test(read(file)))).toEqual([]);
});

// Files share their worker's modules. So a mock would miss a module that is loaded already, and stay for the next file.
test("no test mocks a module, or leaves a variable, a spy or the clock changed", () => {
  const undoings = [
    [/\bvi\.stubEnv\(/, /\bvi\.unstubAllEnvs\(/],
    [/\bvi\.spyOn\(/, /\.(mockRestore|restoreAllMocks)\(/],
    [/\bvi\.useFakeTimers\(/, /\bvi\.useRealTimers\(/],
  ];
  const leaks = (text) =>
    /\bvi\.(mock|doMock)\(/.test(text) || undoings.some(([change, undo]) => change.test(text) && !undo.test(text));
  expect(testFiles).toContain("tests/layout.test.ts");
  expect(testFiles.filter((file) => leaks(read(file)))).toEqual([]);
});

// fast-check returns a promise even for a property that is synchronous, so the test would end before its verdict.
test("no test drops the result of a property", () => {
  expect(testFiles.filter((file) => /^\s*(void )?fc\.(assert|check)\(/m.test(read(file)))).toEqual([]);
});
