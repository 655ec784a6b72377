import { ConfigServiceService } from "@signalbox/proto/api";
import { expect, test } from "vitest";
import { repeating } from "./repeating.ts";

test("a client whose id is empty, as from an unset variable, makes one", async () => {
  const echo = { applyResources: async ({ requestId }) => requestId };
  const client = repeating(ConfigServiceService, echo, { requestId: "" });
  expect(await client.applyResources({ documents: [], dryRun: false })).toMatch(/^[\da-f-]{36}$/);
});
