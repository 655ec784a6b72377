// A site with racks, the CLI, and what its switches have been seen to run.
import { UpdateFirmwareRequest } from "@signalbox/proto/api";
import { BUNDLES, firmwareManifest } from "@signalbox/simulator";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually, type TestRack, type TestSwitch } from "../site.fixture.ts";
import { operateRacks } from "./racks.fixture.ts";

export const [OLD, NEW] = BUNDLES.values();
export const MANIFEST = firmwareManifest("2", NEW);

export async function operateVersions(verify_timeout: string, options: Parameters<typeof operateRacks>[0] = {}) {
  const site = await operateRacks({ ...options, settings: { signalbox: { versions: { verify_timeout } } } });
  const cli = operatorOf(site);
  await cli.save("manifest.json", MANIFEST);

  /** By component, with the reading's problem beside them. */
  async function versionsOf(one: TestSwitch) {
    const { components, problem } = (await site.show(one)).versions;
    return { problem, ...Object.fromEntries(components.map((part) => [part.component, part])) };
  }
  const untilVersions = (one: TestSwitch, wanted: object) => eventually(() => versionsOf(one), wanted);
  const untilRead = (one: TestSwitch) => untilVersions(one, { NVOS: { version: OLD.nvos } });

  return {
    ...site,
    cli,
    versionsOf,
    untilVersions,
    async readRack(profile?: string): Promise<TestRack> {
      const rack = await site.ingestedRack(profile);
      for (const one of rack.switches) await untilRead(one);
      return rack;
    },
    async readSwitch() {
      const one = await site.readySwitch();
      await untilRead(one);
      return one;
    },
    async update(one: TestSwitch, fields: Partial<UpdateFirmwareRequest> = {}) {
      const manifest = fields.bundle ? undefined : MANIFEST;
      const request = UpdateFirmwareRequest.create({ filter: site.filter(one), manifest, direct: true, ...fields });
      return (await site.api.switches.updateFirmware(request)).results[0];
    },
    /** Oldest first. The outbox keeps what it has published for some minutes. */
    async eventsOf({ id }: TestSwitch) {
      const subject = `NICO.v1.switch.${id}.versions`;
      const found = await site.rows("select payload from site.outbox where subject = $1 order by id", subject);
      return found.map(({ payload }) => JSON.parse(payload));
    },
  };
}
