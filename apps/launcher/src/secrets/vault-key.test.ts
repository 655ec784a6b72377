import { expect, test } from "vitest";
import { whyKeysStay } from "./vault-key.ts";

const FILE = { path: "vault.key", ids: ["new", "old"] };
const writing = (id) => ({ id, writing: true, secrets: 5 });

test.for([
  ["HashiCorp Vault", []],
  ["another site's", [writing("other")]],
  ["still writes with key old", [writing("old")]],
  ["still needed for 2 secrets", [writing("new"), { id: "old", writing: false, secrets: 2 }]],
])("no key is dropped, and the reason says: %s", ([words, inUse]) => {
  expect(whyKeysStay(FILE, inUse)).toContain(words);
});

test("the old keys may go once the first key seals everything", () => {
  expect(whyKeysStay(FILE, [writing("new")])).toBeUndefined();
});
