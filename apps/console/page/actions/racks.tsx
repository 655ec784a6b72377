import type { Activity, RackWork } from "@signalbox/proto/api";
import type { VNode } from "preact";
import { call } from "../data/api.ts";
import { go, href } from "../data/route.ts";
import { count, sentence } from "../kit/text.ts";
import type { Action, Plan } from "./dialog.tsx";
import { plainly } from "./plain.tsx";
import type { Target } from "./switches.tsx";

const MAX_MANIFEST_BYTES = 16 * 2 ** 20;

export const ACTIVITY_NAMES: Partial<Record<Activity, string>> = {
  ACTIVITY_FIRMWARE: "Firmware",
  ACTIVITY_NVOS: "NVOS",
  ACTIVITY_FABRIC: "Fabric",
};

function WorkFields(): VNode {
  return (
    <>
      <label>
        <span>
          Manifest <span class="quiet">Without one, the rack profile's is used</span>
        </span>
        <input type="file" name="manifest" accept=".json,application/json" />
      </label>
      <div class="row">
        {Object.entries(ACTIVITY_NAMES).map(([activity, name]) => (
          <label key={activity} class="choice">
            <input type="checkbox" name="activity" value={activity} defaultChecked />
            {name}
          </label>
        ))}
      </div>
      <label>
        <span>
          Token <span class="quiet">If the manifest's downloads need one</span>
        </span>
        <input type="password" name="token" autocomplete="one-time-code" />
      </label>
    </>
  );
}

async function workOf(form: FormData): Promise<Partial<RackWork>> {
  const file = form.get("manifest") as File;
  const activities = form.getAll("activity") as Activity[];
  // To the API, none of either means the default.
  if (activities.length === 0) throw new Error("Choose at least one activity.");
  if (file.size > MAX_MANIFEST_BYTES) throw new Error(`${file.name} is larger than 16 MiB.`);
  const manifest = await file.text();
  if (file.name && manifest.trim() === "") throw new Error(`${file.name} is empty.`);
  return { activities, manifest, accessToken: String(form.get("token")) };
}

async function planCycle(rackId: string, work: Partial<RackWork>, switches: string[] = []): Promise<Plan> {
  const asked = { rackId, work, switches };
  const { plan, update } = await call("requestRackMaintenance", { ...asked, dryRun: true });
  const expected = { manifestDigests: update?.manifests.map(({ digest }) => digest) };
  return {
    lines: [`${rackId}: ${plan}`],
    carryOut: (requestId) =>
      call("requestRackMaintenance", { ...asked, expected, requestId }).then(() => `Accepted for ${rackId}: ${plan}`),
  };
}

export function upgrade(rackId: string, only?: Target): Action {
  return {
    verb: "Upgrade",
    title: `Upgrade ${only?.name ?? rackId}`,
    consequence: only
      ? `The switch is flashed and restarted. Configuring the fabric takes every switch of ${rackId} out of service.`
      : "Every switch of the rack is taken out of service, flashed and restarted.",
    isDisruptive: true,
    fields: <WorkFields />,
    plan: async (form) => planCycle(rackId, await workOf(form), only && [only.id]),
  };
}

export function configureFabric(rackId: string): Action {
  return {
    verb: "Configure",
    title: `Configure the fabric of ${rackId}`,
    consequence: "Every switch of the rack is out of service meanwhile.",
    isDisruptive: true,
    plan: () => planCycle(rackId, { activities: ["ACTIVITY_FABRIC"] }),
  };
}

export function terminate(rackId: string, operationId: string): Action {
  const action = {
    verb: "Terminate",
    title: `Terminate the maintenance of ${rackId}`,
    consequence: "The rack ends in Error, and releases its switches. Jobs that were submitted go on.",
    isDisruptive: true,
  };
  return plainly(
    action,
    () => call("terminateRack", { rackId, expected: { operationIds: [operationId] } }),
    `The maintenance of ${rackId} is being terminated.`,
  );
}

function RolloutFields(): VNode {
  return (
    <>
      <label>
        <span>
          Racks with these labels <span class="quiet">Without any, every rack</span>
        </span>
        <input type="text" name="labels" placeholder="location.row=a,!canary" autocomplete="off" />
      </label>
      <div class="row">
        <label>
          Racks at once
          <input type="number" name="concurrent" min="1" defaultValue="1" required />
        </label>
        <label>
          Stop after failures
          <input type="number" name="failures" min="1" defaultValue="1" required />
        </label>
      </div>
      <WorkFields />
      <label class="choice">
        <input type="checkbox" name="skip" />
        Leave out racks that cannot take part now
      </label>
    </>
  );
}

export function startRollout(): Action {
  return {
    verb: "Start",
    title: "Start a rollout",
    consequence: "A few racks at a time are taken out of service, and their switches flashed and restarted.",
    isDisruptive: true,
    fields: <RolloutFields />,
    async plan(form) {
      const request = {
        work: await workOf(form),
        maxConcurrent: Number(form.get("concurrent")),
        maxFailures: Number(form.get("failures")),
        skipUnavailable: form.has("skip"),
      };
      const filter = { labelSelector: String(form.get("labels")) };
      const { racks = [], update } = (await call("startRollout", { ...request, filter, dryRun: true })).rollout ?? {};
      const rackIds = racks.filter(({ state }) => state !== "skipped").map(({ rackId }) => rackId);
      const leftOut = { rackIds: racks.filter(({ state }) => state === "skipped").map(({ rackId }) => rackId) };
      async function carryOut(requestId: string): Promise<string> {
        const { rollout } = await call("startRollout", {
          ...request,
          filter,
          expected: { rackIds, manifestDigests: update?.manifests.map(({ digest }) => digest) },
          leftOut,
          requestId,
        });
        go(href("/rollout", { id: rollout?.id }));
        return `The rollout to ${count(rackIds.length, "rack")} has started.`;
      }
      const lines = [
        ...Map.groupBy(racks, ({ state, reason }) =>
          state === "skipped" ? "left out" : reason === "current" ? "already at the manifest" : "to upgrade",
        ),
      ].map(
        ([fate, those]) =>
          `${sentence(fate)}: ${count(those.length, "rack")} (${those
            .slice(0, 4)
            .map(({ rackId }) => rackId)
            .join(", ")}${those.length > 4 ? ", …" : ""})`,
      );
      return { lines, carryOut: rackIds.length > 0 ? carryOut : undefined };
    },
  };
}

export function cancelRollout(id: string): Action {
  const consequence = "No more racks are started. Those under way finish.";
  const action = { verb: "Cancel the rollout", title: "Cancel this rollout", consequence };
  return plainly(action, () => call("cancelRollout", { id }), "The rollout starts no more racks.");
}
