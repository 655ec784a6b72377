// ./run test-deploy: checks that install and build from nothing, and so take minutes and need the package registries.
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/deploy/*.deploy.ts"],
    testTimeout: 900_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 120_000, interval: 250 } },
    maxWorkers: 1,
    reporters: "verbose",
  },
});
