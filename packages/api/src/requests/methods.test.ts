import * as api from "@signalbox/proto/api";
import { ForgeService } from "@signalbox/proto/forge";
import type { Service } from "@signalbox/proto/grpc";
import { requestIdPlace } from "@signalbox/proto/request-ids";
import { expect, test } from "vitest";
import { ruleFor } from "../access/rules.ts";
import { fingerprint } from "./fingerprint.ts";
import { recoveryFor } from "./recoveries.ts";

/** Add a method here only if a second call of it, after the first has taken effect, starts no work on any switch. */
const SAFE_TO_REPEAT = {
  "sets or removes a record": `
    AddExpectedSwitch UpdateExpectedSwitch PatchExpectedSwitch DeleteExpectedSwitch ReplaceAllExpectedSwitches
    DeleteAllExpectedSwitches AddExpectedRack UpdateExpectedRack DeleteExpectedRack ReplaceAllExpectedRacks
    DeleteAllExpectedRacks ImportInventory DeleteSwitch AdminForceDeleteSwitch DeleteRack AdminForceDeleteRack
    UpdateSwitchMetadata UpdateRackMetadata EditSwitchMetadata EditRackMetadata CreateCredential DeleteCredential
    SetSiteNvosPassword SetNvosLogin InsertSwitchHealthReport RemoveSwitchHealthReport InsertRackHealthReport
    RemoveRackHealthReport InsertHealthReport RemoveHealthReport ReportLeases ConfirmSuppressions ReportRefusals
    LiftSuppressions TrustBmc TrustNvos OverrideIdentity RemoveRack TriggerBmcCredentialRotation ForceRotation
    ReportCertificates`,
  "must say what holds now, and never what held at a first call": "TakeHolds ReleaseHolds",
  "ends sessions of the console": "EndSessionsOf",
  "stops work, or lets it go on": `
    PauseSwitch UnpauseSwitch PauseRack UnpauseRack PauseResources UnpauseResources TerminateRack TerminateRackMaintenance
    CancelOperation AbandonOperation CancelRollout PauseRollout`,
  "only reads": `
    GetBmcCredentials GetSwitchNvosCredentials GetNvosLogin GetBmcLogin FollowSuppressions ListVaultKeys ListVaultAccesses
    ListAuditEntries RefreshSwitches CollectBmcDump GenerateTechSupport CompareResources`,
};

const services = Object.entries(api).flatMap(([name, value]) => (name.endsWith("ServiceService") ? [value] : []));
const methods = ([ForgeService, ...services] as Service[]).flatMap((service) => Object.values(service));

test("every method that a viewer may not call takes a request id, or is known to be safe to repeat", () => {
  const guarded = methods.filter(({ path }) => ![undefined, "viewer"].includes(ruleFor(path)?.needs));
  const without = guarded.filter((method) => !requestIdPlace(method)).map(({ path }) => path.split("/")[2]);
  expect(new Set(without)).toEqual(new Set(Object.values(SAFE_TO_REPEAT).join(" ").trim().split(/\s+/)));
});

test("every method that takes an id can be answered after a crash", () => {
  for (const { path } of methods.filter(requestIdPlace)) expect(recoveryFor(path)).toBeTypeOf("function");
});

test("a fingerprint goes by what is asked, and by no secret", () => {
  const of = (secret: string, rest = {}) =>
    fingerprint({
      rackId: "a",
      work: { manifest: "{}", accessToken: secret },
      credentialOverrides: { bmc: { username: "root", password: secret } },
      ...rest,
    });
  expect(of("one")).toBe(of("two", { requestId: "x", expected: { rackIds: ["a"] }, dryRun: false }));
  for (const other of [{ rackId: "b" }, { dryRun: true }, { work: { manifest: "[]" } }])
    expect(of("one", other)).not.toBe(of("one"));
  expect(fingerprint({ labels: { a: "1", b: "2" } })).toBe(fingerprint({ labels: { b: "2", a: "1" } }));
});
