import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{apps,packages,bench}/**/*.test.ts", "tests/**/*.test.ts"],
    globalSetup: "packages/testing/src/global-setup.ts",
    // Limits for a test that hangs, not measures of speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    maxWorkers: 2,
    // Loading the sources afresh for each file would take a fifth of the run. So a file undoes what it stubs.
    isolate: false,
    fsModuleCache: true,
  },
});
