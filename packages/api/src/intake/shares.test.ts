import { expect, test } from "vitest";
import { Places } from "./shares.ts";

test("neither a person nor a proxy can take all the places, and a full lane leaves the others alone", () => {
  const places = new Places();
  const take = (source, name, amount, lane = "viewer") => places.take({ lane, source, name }, amount);
  const giveBack = take("console", "ann", 1024);
  expect(() => take("console", "ann", 1)).toThrow("one caller is 1024");
  take("console", "bob", 1024);
  expect(() => take("console", "cy", 1)).toThrow("one proxy or address is 2048");
  take("flow", "flow", 1024);
  take("scheduler", "scheduler", 1024);
  expect(() => take("dee", "dee", 1)).toThrow("all callers together is 4096");
  take("kea", "kea", 1, "dhcp");

  giveBack();
  giveBack();
  take("dee", "dee", 1024);
  expect(() => take("eve", "eve", 1)).toThrow("all callers together is 4096");
});
