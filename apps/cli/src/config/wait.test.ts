import { expect, test, vi } from "vitest";
import { note } from "../kit/output.ts";
import { awaitReady } from "./wait.ts";

vi.mock("../kit/output.ts");

const receipt = { id: "r", generation: 1 };
const [PERMISSION_DENIED, UNAVAILABLE] = [7, 14];

function waitThrough(code: number) {
  const listUnready = vi
    .fn()
    .mockResolvedValueOnce({ unready: [{ receipt, reason: "Pending" }] })
    .mockRejectedValueOnce(Object.assign(new Error("failed"), { code, details: "failed" }))
    .mockResolvedValueOnce({ unready: [] });
  return awaitReady({ config: { listUnready } }, { receipts: [receipt] });
}

test.concurrent("a wait outlasts a restart of the API", async () => {
  await waitThrough(UNAVAILABLE);
  expect(note).toHaveBeenCalledWith(["1 of 1 resource Ready."]);
});

test.concurrent("a wait ends with any other error", async () => {
  await expect(waitThrough(PERMISSION_DENIED)).rejects.toMatchObject({ code: PERMISSION_DENIED });
});
