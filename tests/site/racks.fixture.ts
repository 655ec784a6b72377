// A site whose rack controller runs, with racks of three switches, and a web server for its profiles' manifests.
import { once } from "node:events";
import { createServer } from "node:http";
import { vaultClient } from "@signalbox/bus";
import { Activity, RackWork, RequestRackMaintenanceRequest } from "@signalbox/proto/api";
import { CredentialCreationRequest } from "@signalbox/proto/forge";
import { BUNDLES, firmwareManifest } from "@signalbox/simulator";
import { afterAll, expect } from "vitest";
import { eventually, PROFILE, type TestRack } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

export const { FIRMWARE, NVOS, FABRIC } = Activity;
export const NEWER = BUNDLES.get("2.0.0");
export const PROFILE_TOKEN = "token-of-the-profile";
export const has = (text: string) => expect.stringContaining(text);

/** Every version in it is `version`. */
export const manifestOf = (version: string) =>
  JSON.stringify({
    Id: version,
    ...JSON.parse(firmwareManifest("m", { bmc: version, cpld: version, bios: version, nvos: version })),
  });

const SMALL = { ...PROFILE, rack_capabilities: { switch: { vendor: "NVIDIA", count: 3 } } };
const DOCUMENTS = {
  "/good": () => firmwareManifest("2", NEWER),
  "/hello": () => '{"hello":"world"}',
  "/list": () => "[]",
  "/huge": () => " ".repeat(17 * 2 ** 20),
};

/** Any other path is never answered. */
async function serveManifests() {
  const server = createServer(({ url }, response) => DOCUMENTS[url] && response.end(DOCUMENTS[url]()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function operateRacks({ settings = {}, ...options }: Parameters<typeof operateSite>[0] = {}) {
  const origin = await serveManifests();
  const hosted = (path: string, rest = {}) => ({ ...SMALL, firmware_object: { url: `${origin}/${path}`, ...rest } });
  const rack_profiles = {
    PLAIN: SMALL,
    HOSTED: hosted("good"),
    TOKEN: hosted("good", { access_token_credential: "vendor" }),
    TOKEN_MISSING: hosted("good", { access_token_credential: "absent" }),
    HANGS: hosted("hangs?signature=of-the-address", { fetch_timeout: "300ms" }),
    HELLO: hosted("hello"),
    LIST: hosted("list"),
    HUGE: hosted("huge"),
    NO_TOPOLOGY: { product_family: SMALL.product_family, rack_capabilities: SMALL.rack_capabilities },
  };
  const site = await operateSite({ ...options, racks: true, settings: { rack_profiles, ...settings } });
  const { api } = site;
  const credential = {
    credentialType: "FirmwareArtifactAccessToken",
    credentialName: "vendor",
    password: PROFILE_TOKEN,
  };
  await api.forge.createCredential(CredentialCreationRequest.create(credential));

  const showRack = async ({ id }: TestRack) => (await api.racks.getRack({ rackId: id })).rack;
  /** Waits until the rack's message matches, and returns it. Text is short for its state. */
  async function untilRack(rack: TestRack, wanted: string | object) {
    await eventually(() => showRack(rack), typeof wanted === "string" ? { state: wanted } : wanted);
    return showRack(rack);
  }
  const untilAtRest = (rack: TestRack, state = "Ready") =>
    untilRack(rack, { state, cycle: { open: false }, switches: rack.switches.map(() => ({ usable: true })) });

  const request = ({ id }: TestRack, work: Partial<RackWork> = {}, rest = {}) =>
    api.racks.requestRackMaintenance(
      RequestRackMaintenanceRequest.create({ rackId: id, work: RackWork.create(work), ...rest }),
    );

  return {
    ...site,
    showRack,
    untilRack,
    untilAtRest,
    request,
    vault: vaultClient(site.servers.bus),
    /** Gives the operation. */
    start: async (...asked: Parameters<typeof request>) => (await request(...asked)).operation,
    /** Ingested without a manifest, and only then given `profile`. */
    async ingestedRack(profile = "PLAIN") {
      const rack = await site.newRack(3, "PLAIN");
      await site.importRacks(rack);
      await untilAtRest(rack);
      if (profile !== "PLAIN") await site.importRacks({ ...rack, profile });
      return rack;
    },
    devices: ({ switches }: TestRack) => Promise.all(switches.map(site.device)),
    histories: ({ switches }: TestRack) => Promise.all(switches.map(site.history)),
    rackHistory: async ({ id }: TestRack) => (await api.racks.getRackHistory({ rackId: id })).entries,
    /** Stands in for the time that the present step is allowed. */
    outlastDeadline: ({ id }: TestRack) =>
      site.rows(
        "update site.racks set sla_ends_at = now() - interval '1s', due_at = now(), revision = revision + 1 where id = $1",
        id,
      ),
  };
}
