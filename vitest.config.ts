import { defaultExclude, defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const FOLDERS = "{apps,packages,bench,tests}";

/** This runs four sites at once, which would starve the tests beside it. */
const CROWDING = ["tests/rotation/crash.slow.test.ts"];

/** Files that start processes are small and slow. Left to the end, they would keep the other workers waiting for one. */
class ProcessesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!/\/(bench|tests\/process)\//.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    projects: [
      {
        test: { name: "fast", include: [`${FOLDERS}/**/*.test.ts`], exclude: [...defaultExclude, "**/*.slow.test.ts"] },
      },
      {
        test: {
          name: "slow",
          include: [`${FOLDERS}/**/*.slow.test.ts`],
          exclude: [...defaultExclude, ...CROWDING],
          testTimeout: 600_000,
        },
      },
      { test: { name: "slow-alone", include: CROWDING, testTimeout: 600_000, sequence: { groupOrder: 1 } } },
    ],
    globalSetup: "packages/testing/src/global-setup.ts",
    // Limits for a test that hangs, not measures of speed.
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    // A worker spends a third of its time waiting for servers and timers, so three keep two cores busy.
    maxWorkers: 3,
    sequence: { sequencer: ProcessesFirst },
    // Loading the sources afresh for each file would take a fifth of the run. So a file undoes what it stubs.
    isolate: false,
    fsModuleCache: true,
  },
});
