import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchCli, runCli, whenServing } from "@signalbox/testing/site";
import { expect, test } from "vitest";
import { untilAllIn } from "./site.fixture.ts";

const BROKEN = "rack-01-switch-3";

test.concurrent.for(["rms", "nsm", "mock"])("demo --once takes nine switches to Ready with %s", async (backend) => {
  const { status, stdout, stderr } = await runCli(["demo", "--once", "--backend", backend]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/^0\/9 Ready.*^9\/9 Ready, 1\/1 racks$.*^All 9 switches /ms);
});

test("demo --once ends with status 1, and the reasons, when a switch cannot become Ready", async () => {
  const { status, stdout, stderr } = await runCli(["demo", "--once", "--json", "--fault", `job-fails@${BROKEN}`]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/1 of 9 switches cannot become Ready:\n {2}rack-01-switch-3: .*disable-mTLS job \S+ failed/);
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ ready: 8, states: { error: 1 } });
});

test("demo refuses an unknown fault or switch before it starts anything", async () => {
  for (const [fault, cause] of [
    ["job-falls", 'there is no fault "job-falls"'],
    ["job-fails@rack-02-switch-1", 'no switch "rack-02-switch-1"'],
  ]) {
    const result = await runCli(["demo", "--once", "--fault", fault]);
    expect(result).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(cause) });
  }
});

test("the commands that the demo suggests break a switch, recover it, upgrade its rack and retire another", async ({
  onTestFinished,
}) => {
  const folder = await mkdtempDisposable(join(tmpdir(), "signalbox-demo-test-"));
  onTestFinished(folder.remove);
  const demo = launchCli(["demo", "--data", folder.path]);
  onTestFinished(() => demo.stop());
  const running = await whenServing(demo, folder.path);
  await expect.poll(() => demo.output.stdout).toContain("1/1 racks");
  const [{ id }] = await untilAllIn(running, ["Ready"], 9);
  const cli = (words) => runCli([...words.split(" "), "--data", folder.path]);
  const json = async (words) => JSON.parse((await cli(`${words} --json`)).stdout);

  const suggested = [...demo.output.stdout.matchAll(/^ {2}signalbox (.*) --data /gm)].map(([, words]) => words);
  const failed = [];
  for (const words of suggested) if ((await cli(words)).status !== 0) failed.push(words);
  expect(failed).toEqual([`switch certificate ${BROKEN} --yes --wait`]);
  await untilAllIn(running, ["Ready", "Decommissioning/Decommissioned"], 9);

  expect(await json(`sim show ${BROKEN}`)).toMatchObject({ jobs_submitted: { disable_mtls: 1, firmware: 1 } });
  expect(await json("sim show rack-01-switch-9")).toMatchObject({ nvos_resets: 1, bmc_resets: 1 });
  expect(await json("sim faults")).toMatchObject([{ fault: "job-fails", switch: BROKEN, times: 1, hits: 1 }]);
  expect((await cli(`sim inject BMC_BUSY ${id}`)).status).toBe(0);
  expect((await cli("sim inject bmc-busy nowhere")).stderr).toContain("nowhere");
  expect(await json("sim clear")).toEqual({ cleared: 2 });
  for (const words of ["sim job-time 2s --job certificate", "sim restart-rms", "sim kinds"]) {
    expect(await cli(words)).toMatchObject({ status: 0, stderr: "" });
  }
  expect((await running.stop("SIGINT")).status).toBe(0);
});
