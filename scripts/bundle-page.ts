import { basename, join } from "node:path";
import { build } from "esbuild";

/** The console's page: its files, by name. */
export async function bundlePage(): Promise<[name: string, contents: Uint8Array][]> {
  const { outputFiles } = await build({
    absWorkingDir: join(import.meta.dirname, "../apps/console/page"),
    entryPoints: ["index.html", "icon.svg", "main.tsx", "main.css"],
    outdir: "out",
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
  });
  return outputFiles.map(({ path, contents }) => [basename(path), contents]);
}
