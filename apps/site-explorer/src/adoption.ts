// What keeps a tray that is to be adopted from becoming a switch (X41). Pure.
import type { Problem } from "@signalbox/identity";
import { whyUndeclared } from "@signalbox/model";
import { type BmcFailure, BmcFailureKind, type Tray } from "@signalbox/proto/internal";
import type { ExplorationSnapshot } from "./load.ts";

/** It gets no record, so that nothing can be asked of it. */
export function undeclaredTray({ expected }: ExplorationSnapshot, { serialNumber }: Tray): Problem | undefined {
  const why = expected.adoption && whyUndeclared(serialNumber, expected.serialNumber);
  return why
    ? { problem: `it is not adopted, because ${why}`, problemCode: "wrongSerial", needsOperator: true }
    : undefined;
}

/** The usual cure, a site-wide password that the explorer then sets, is not open to an adoption. */
export function forAdoption({ expected, record }: ExplorationSnapshot, failure: BmcFailure): BmcFailure {
  if (record || !expected.adoption || failure.kind !== BmcFailureKind.PASSWORD_CHANGE_REQUIRED) return failure;
  const message =
    "the BMC demands a new password, and adoption changes none: set one by hand, or import a new tray with --bring-up";
  return { ...failure, message };
}
