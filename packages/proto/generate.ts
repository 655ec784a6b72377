import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

// Cleaning removes what an earlier build made from a file that is gone.
execFileSync("buf", ["generate", "--clean"], { stdio: "inherit" });

// Reflection needs the descriptors at run time. As a module they travel inside the bundle.
const descriptors = execFileSync("buf", ["build", "../..", "--as-file-descriptor-set", "-o", "-"], {
  maxBuffer: 2 ** 26,
});
writeFileSync(
  "src/gen/descriptors.ts",
  `export const fileDescriptorSet: Uint8Array = Buffer.from("${descriptors.toString("base64")}", "base64");\n`,
);
