import { status } from "@grpc/grpc-js";
import { BACKENDS } from "@signalbox/model/backends";
import { describe, expect, onTestFinished, test } from "vitest";
import { componentCalls } from "./components.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { FABRIC, has, manifestOf, operateRacks } from "./racks.fixture.ts";

const sites = { nsm: await operateRacks({ backend: "nsm" }), mock: await operateRacks({ backend: "mock" }) };

describe.concurrent.each(Object.entries(sites))("on the %s backend", (backend, site) => {
  const reason = `the ${backend} backend does not support it`;

  test("X25 a rack becomes Ready with every activity on record as skipped, and a request for one is refused", async () => {
    const rack = await site.newRack(3, "HANGS");
    await site.importRacks(rack);
    expect(await site.untilAtRest(rack)).toMatchObject({
      explanation: { summary: has(`its fabric has not been configured: ${reason}`) },
      cycle: { activities: [], skipped: [{ reason }, { reason }, { reason }] },
    });
    for (const work of [{ activities: [FABRIC] }, { manifest: manifestOf("3") }]) {
      await expect(site.request(rack, work)).rejects.toMatchObject(refusal(status.FAILED_PRECONDITION, reason));
    }
    expect((await site.histories(rack)).flat().join()).not.toContain("ReProvisioning");
  });
});

test("a backend that declares the actions is given racks, decommissioning and manifests, whatever its name", async () => {
  const site = sites.mock;
  const rack = await site.newRack(3, "PLAIN");
  await site.importRacks(rack);
  await site.untilAtRest(rack);
  const declared = BACKENDS.mock.actions;
  onTestFinished(() => void Object.assign(BACKENDS.mock, { actions: declared }));
  Object.assign(BACKENDS.mock, { actions: BACKENDS.rms.actions });

  const [one] = rack.switches;
  await site.until(one, { usable: true });
  const { results } = await site.api.switches.decommissionSwitches({ filter: site.filter(one), dryRun: true });
  expect(results).toMatchObject([{ refusal: "", plan: has("factory defaults") }]);
  // The mock's code has not changed, so its refusal of each action shows that the action reached it.
  await expect(componentCalls(site.api).update([one], manifestOf("3"))).rejects.toMatchObject(
    refusal(status.UNIMPLEMENTED, "cannot install an NVOS image from a manifest"),
  );
  const { operation } = await site.request(rack, { activities: [FABRIC] });
  expect(await site.ended(operation)).toMatchObject({ message: has("cannot") });
});
