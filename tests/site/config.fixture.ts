import { ResourceFilter } from "@signalbox/proto/api";
import { expect } from "vitest";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

export const APPLIED = { Ready: "True Applied", Paused: "False NotPaused" };
export const heldBy = (cause: string) => ({
  Paused: "True Paused",
  Ready: "Unknown Paused",
  message: expect.stringContaining(cause),
});

export async function configureSite(options: Parameters<typeof operateSite>[0]) {
  const site = await operateSite(options);
  const { config } = site.api;
  const filter = ({ mac }: TestSwitch, more = {}) => ResourceFilter.create({ switches: [mac], ...more });
  const documents = (...values: object[]) =>
    values.map((value, index) => ({ origin: `line ${index + 1}`, json: JSON.stringify(value) }));
  const send = (...values: object[]) => config.applyResources({ documents: documents(...values), dryRun: false });

  async function apply(one: TestSwitch, spec: object, more = {}) {
    const { changes, problems } = await send({ kind: "NvosSettings", switch: one.name, spec, ...more });
    expect(problems).toEqual([]);
    return changes[0];
  }

  /** A switch's resources, with each condition as its status and reason, and `message` as that of Ready. */
  async function resources(one: TestSwitch) {
    const listed = await config.listResources({ filter: filter(one), pageSize: 0, pageToken: "" });
    return listed.resources.map(({ status, ...resource }) => ({
      ...resource,
      ...status,
      ...Object.fromEntries(status.conditions.map((each) => [each.type, `${each.status} ${each.reason}`])),
      message: status.conditions.at(-1).message,
      details: JSON.parse(status.detailsJson),
    }));
  }

  async function wake(one: TestSwitch) {
    await site.rows(
      "insert into site.outbox (subject, message_id, payload) select 'signalbox.wake.resource.' || id, gen_random_uuid(), '' from site.resources where bmc_mac = $1",
      one.mac,
    );
    await site.rows("notify site_outbox");
  }

  return {
    ...site,
    wake,
    config,
    resourceFilter: filter,
    documents,
    send,
    apply,
    resources,
    stands: (one: TestSwitch, ...wanted: object[]) => eventually(() => resources(one), wanted),
    /** Waits until the controller itself has put each resource aside, so that only a wake-up can bring it back. */
    async held(one: TestSwitch, cause: string) {
      await eventually(() => resources(one), [heldBy(cause)]);
      const query =
        "select from site.resources where bmc_mac = $1 and (due_at is not null or conditions->0->>'status' <> 'True')";
      await eventually(async () => (await site.rows(query, one.mac)).length, 0);
    },
    /** What is applied on the device, which must also be saved. */
    async system(one: TestSwitch) {
      const { appliedJson, startupJson } = await site.device(one);
      expect(startupJson).toBe(appliedJson);
      return JSON.parse(appliedJson).system;
    },
    contacts: async (one: TestSwitch) => (await site.device(one)).nvueConnections,
    /** Stands in for the wait until the next routine check. */
    async checkNow(one: TestSwitch) {
      await site.rows("update site.resources set due_at = now(), revision = revision + 1 where bmc_mac = $1", one.mac);
      await wake(one);
    },
  };
}
