import { status } from "@grpc/grpc-js";
import { describe, expect, test } from "vitest";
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
