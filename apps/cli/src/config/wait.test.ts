import { expect, onTestFinished, test, vi } from "vitest";
import { awaitReady } from "./wait.ts";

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

test("a wait outlasts a restart of the API", async () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  await waitThrough(UNAVAILABLE);
  expect(write).toHaveBeenCalledWith("1 of 1 resource Ready.\n");
});

test("a wait ends with any other error", async () => {
  await expect(waitThrough(PERMISSION_DENIED)).rejects.toMatchObject({ code: PERMISSION_DENIED });
});
