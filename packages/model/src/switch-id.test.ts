import { expect, test } from "vitest";
import { deriveSwitchId, isSwitchId } from "./switch-id.ts";

const ID = "sw100nspet76e8599bcuocvja8pd4gbh4ofqodg97ld5ndj49pgucjkcn6g";

test("a tray gets the id that NICo gives it, with NVIDIA as the maker unless another is named", () => {
  expect(deriveSwitchId("SIMSW0000001", "NVIDIA")).toBe(ID);
  expect(deriveSwitchId("SIMSW0000001", "")).toBe(ID);
  expect(deriveSwitchId("SIMSW0000001", "Other")).not.toBe(ID);
});

test("a hash that starts with zeros keeps its length", () => {
  const ids = Array.from({ length: 200 }, (_, index) => deriveSwitchId(`S${index}`, ""));
  expect(ids.some((id) => id.startsWith("sw100ns0"))).toBe(true);
  expect(ids.filter((id) => !isSwitchId(id))).toEqual([]);
});

test("an id may come from a TPM, but has one length and one alphabet", () => {
  expect(isSwitchId(ID.replace("sw100ns", "sw100nt"))).toBe(true);
  expect([ID.slice(0, -1), `${ID}0`, `${ID}\n`, ID.toUpperCase(), ID.replace(/g$/, "w")].filter(isSwitchId)).toEqual(
    [],
  );
});
