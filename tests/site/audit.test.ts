// What was done to a switch or a rack, by whichever route.
import { hash } from "node:crypto";
import { status } from "@grpc/grpc-js";
import { listAuditEntries, waitForRollout } from "@signalbox/client";
import {
  ApplyResourcesRequest,
  EditSwitchMetadataRequest,
  ImportInventoryRequest,
  MaintenanceAction,
  OperationState,
  RequestMaintenanceRequest,
  StartRolloutRequest,
} from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { ComponentPowerControlRequest } from "@signalbox/proto/forge";
import { describe, expect, test } from "vitest";
import { refusal } from "./operator.fixture.ts";
import { manifestOf, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks();
const MANIFEST = manifestOf("2.0.0");
const { api } = site;

const audit = (query) => Array.fromAsync(listAuditEntries(api, query));
const methods = async (query) => (await audit(query)).map(({ method }) => method.split("/")[1]).reverse();
const entryOf = async (query, name) => (await audit(query)).find(({ method }) => method.endsWith(`/${name}`));
const SUCCEEDED = [{ state: OperationState.SUCCEEDED }];

describe.concurrent("the audit of a switch", () => {
  test("has the rollout that flashed it, its rack's turn, the manifest and the outcome", async () => {
    const [rack, other] = await Promise.all([site.ingestedRack(), site.ingestedRack()]);
    const query = { switch: rack.switches[0].name };
    const { rollout } = await api.rollouts.startRollout(
      StartRolloutRequest.create({ filter: { rackIds: [rack.id] }, work: { manifest: MANIFEST } }),
    );
    await waitForRollout(api, rollout.id);
    expect(await methods(query)).toEqual(["ImportInventory", "rack-ingestion", "StartRollout", "rack-maintenance"]);
    expect(await methods({ rackId: rack.id })).toEqual(await methods(query));
    const [turn, started, ingestion] = await audit(query);
    const manifests = [{ name: expect.stringMatching(/^\w+_\S+$/), digest: hash("sha256", MANIFEST) }];
    expect(JSON.parse(started.requestJson)).toMatchObject({ manifests });
    expect(JSON.parse(turn.requestJson)).toMatchObject({ manifests, rollout_id: rollout.id, rack_id: rack.id });
    expect(turn).toMatchObject({ requester: "tester", operations: SUCCEEDED });
    expect(ingestion).toMatchObject({ requester: "rack-controller", operations: SUCCEEDED });
    expect(await methods({ switch: other.switches[0].id })).toEqual(["ImportInventory", "rack-ingestion"]);

    const paged = [];
    for (let pageToken = "", isLast = false; !isLast; isLast = !pageToken) {
      const page = await api.audit.listAuditEntries({ ...query, requester: "", contains: "", pageSize: 1, pageToken });
      paged.push(...page.entries);
      pageToken = page.nextPageToken;
    }
    expect(paged).toEqual(await audit(query));
    expect(await methods({ ...query, requester: "rack-controller" })).toEqual(["rack-ingestion"]);
  });

  test("has each call under any spelling and through either API, and nothing that was done to its neighbour", async () => {
    const rack = await site.ingestedRack();
    const [one, neighbour] = rack.switches;
    const edit = (filter, change) =>
      api.metadata.editSwitchMetadata(EditSwitchMetadataRequest.create({ filter, edit: change }));
    await edit({ switches: [one.spec.serial.toLowerCase()] }, { name: "audited", setLabels: { poolName: "audited" } });
    await edit({ labelSelector: "poolName=audited" }, { description: "" });
    const restart = { filter: { rackId: rack.id, labelSelector: "poolName" }, action: MaintenanceAction.RESTART };
    const { results } = await api.switches.requestMaintenance(RequestMaintenanceRequest.create(restart));
    await site.succeeds(results[0].operation);
    await api.forge.componentPowerControl(
      ComponentPowerControlRequest.create({
        target: { $case: "switchBmcMacs", value: { macAddresses: [one.mac.replaceAll(":", "-")] } },
        action: SystemPowerControl.ON,
      }),
    );
    await site.succeeds((await site.operationsOf(one.id))[0]);
    await api.racks.pauseRack({ rackId: rack.id, reason: "cabling" });
    await site.importRacks(rack);
    await api.switches.pauseSwitch({ switch: one.spec.nvosMac, reason: "" }).catch(() => {});

    const query = { switch: "audited" };
    expect((await methods(query)).slice(2)).toEqual([
      "EditSwitchMetadata",
      "EditSwitchMetadata",
      "RequestMaintenance",
      "ComponentPowerControl",
      "PauseRack",
      "PauseSwitch",
    ]);
    expect((await methods({ switch: neighbour.mac })).slice(2)).toEqual(["PauseRack"]);
    expect(await entryOf(query, "ComponentPowerControl")).toMatchObject({ operations: SUCCEEDED });
    expect(await entryOf(query, "PauseSwitch")).toMatchObject({ result: "INVALID_ARGUMENT", operations: [] });
    const edits = (await audit({ ...query, contains: "EditSwitch" })).map(
      ({ requestJson }) => JSON.parse(requestJson).edit,
    );
    expect(edits).toEqual([{ description: "" }, { name: "audited", set_labels: ["poolName=audited"] }]);
  });

  test("says which resources were applied to it, and none of their values", async () => {
    const one = await site.readySwitch();
    const json = JSON.stringify({
      kind: "NvosSettings",
      name: "banner",
      selector: { rack: one.spec.rackId },
      spec: { login_banner: "a private word" },
    });
    const answer = await api.config.applyResources(
      ApplyResourcesRequest.create({ documents: [{ origin: "a.yaml:1", json }] }),
    );
    expect(answer.problems).toEqual([]);
    const entry = await entryOf({ switch: one.id }, "ApplyResources");
    expect(JSON.parse(entry.requestJson)).toEqual({
      documents: [{ origin: "a.yaml:1", kind: "NvosSettings", name: "banner", selector: { rack: one.spec.rackId } }],
      request_id: expect.stringMatching(/^[0-9a-f-]{36}$/),
    });
    expect(JSON.stringify(entry)).not.toContain("a private word");
  });

  test("is found, like its history and operations, by any of its names after it has been removed", async () => {
    const one = await site.readySwitch();
    await site.succeeds((await site.ask(one, MaintenanceAction.RESTART)).operation);
    await api.switches.deleteSwitch({ switch: one.name, force: true, deleteExpected: true });
    for (const name of [one.id, one.name.toUpperCase(), one.spec.serial, one.mac.toLowerCase(), one.spec.nvosMac]) {
      expect(await methods({ switch: name })).toEqual(["ImportInventory", "RequestMaintenance", "DeleteSwitch"]);
      expect((await api.switches.getSwitchHistory({ switch: name })).switchId).toBe(one.id);
      expect(await site.operationsOf(name)).toMatchObject([{ kind: "restart" }]);
    }
    expect(await methods({ rackId: one.spec.rackId })).toContain("DeleteSwitch");
    await expect(audit({ switch: "never" })).rejects.toMatchObject(refusal(status.NOT_FOUND, "never"));
    await expect(audit({ rackId: "never" })).rejects.toMatchObject(refusal(status.NOT_FOUND, "never"));
  });
});

test("a request that is too long for its entry loses no target", async () => {
  const macs = Array.from({ length: 300 }, (_, n) =>
    `06:00:00:00:0${n >> 8}:${(n & 255).toString(16).padStart(2, "0")}`.toUpperCase(),
  );
  const switches = macs.map((bmcMacAddress, n) => ({
    switch: {
      bmcMacAddress,
      bmcUsername: "root",
      bmcPassword: "unused",
      switchSerialNumber: `MANY${n}`,
      nvosMacAddresses: [bmcMacAddress.replace("06", "0A")],
    },
  }));
  await api.inventory.importInventory(ImportInventoryRequest.create({ switches }));
  const [entry] = await audit({ switch: "MANY299" });
  expect(entry.method).toMatch(/ImportInventory$/);
  expect(entry.requestJson).not.toContain(macs.at(-1));
});

test("entries of version 0.1.0 are found by what their text names", async () => {
  const one = await site.readySwitch();
  const earlier = [
    ["signalbox.v1.SwitchService/PauseSwitch", { switch: one.name }, {}],
    [
      "signalbox.v1.SwitchService/ResumeSwitches",
      { filter: { label_selector: "a" } },
      { results: [{ switch_id: one.id }] },
    ],
    ["signalbox.v1.RolloutService/StartRollout", {}, { rollout: { racks: [{ rack_id: one.spec.rackId }] } }],
    ["signalbox.v1.SwitchService/DeleteSwitch", { switch: "long-gone" }, {}],
  ];
  for (const [method, request, response] of earlier) {
    await site.rows(
      "insert into audit.entries (requester, via, role, method, request, response) values ('earlier', '', 'admin', $1, $2, $3)",
      ...[method, JSON.stringify(request), JSON.stringify(response)],
    );
  }
  await site.restartService("component-manager");
  await expect
    .poll(() => methods({ switch: one.mac, requester: "earlier" }))
    .toEqual(["PauseSwitch", "ResumeSwitches", "StartRollout"]);
  expect(await methods({ switch: "long-gone" })).toEqual(["DeleteSwitch"]);
});
