// `certificate list`, for what switches serve. The site's own certificates are in rotation.slow.test.ts.
import { status } from "@grpc/grpc-js";
import { listCertificates } from "@signalbox/client";
import { ListCertificatesRequest } from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import { expect, test } from "vitest";
import { pruneClients } from "../../packages/api/src/certificates/clients.ts";
import { operatorOf } from "../cli/operator.fixture.ts";
import { operateSite, refusal } from "../site/operator.fixture.ts";
import { eventually } from "../site.fixture.ts";

const site = await operateSite({ bmcsAtOwnAddresses: true, settings: { signalbox: { health: { interval: "3s" } } } });
const cli = operatorOf(site);
const { api, sim } = site;

const listed = (query) => Array.fromAsync(listCertificates(api, query));
const servedBy = async (one) =>
  Object.fromEntries((await listed({ filter: site.filter(one) })).map((entry) => [entry.kind, entry]));
const KNOWN = { certificate: { notAfter: expect.any(Date) }, observedAt: expect.any(Date) };
const untilKnown = (one) => eventually(() => servedBy(one), { nvos: KNOWN, bmc: KNOWN });
const statusOf = async (words) => (await cli.run(`certificate list ${words}`)).status;

test("what a switch serves is listed, follows a renewal, and stays with its time when it cannot be read", async () => {
  const one = await site.readySwitch();
  await untilKnown(one);
  const expiry = async () => (await servedBy(one)).nvos.certificate.notAfter;
  expect(await expiry()).toEqual((await site.device(one)).certificateExpiresAt);
  expect(await statusOf(`${one.name} --expires-within 30d`)).toBe(0);

  await sim.changeSwitch({ bmcMac: one.mac, certificateLifeSeconds: 5 * 86_400 });
  await cli.ok(`switch renew-certificate ${one.name} --wait --yes`);
  await eventually(expiry, (await site.device(one)).certificateExpiresAt);
  const soon = await cli.run(`certificate list ${one.name} --expires-within 30d`);
  expect(soon.status).toBe(1);
  expect(soon.stdout.trim().split("\n").slice(1)).toEqual([expect.stringMatching(`Z +4d\\S* +nvos +${one.name} `)]);

  const { nvos } = await servedBy(one);
  await sim.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: one.mac });
  await cli.run(`switch refresh ${one.name}`);
  const stale = { certificate: nvos.certificate, problem: expect.stringContaining("cannot connect to NVUE") };
  await eventually(() => servedBy(one), { nvos: stale });
});

test("one that was never read is unknown, and passes no check of expiry", async () => {
  const one = await site.waitingSwitch();
  await eventually(() => servedBy(one), { bmc: KNOWN, nvos: { certificate: undefined, observedAt: undefined } });
  expect(await cli.ok(`certificate list ${one.name}`)).toMatch(/\nunknown +- +nvos .* it has not been read yet\n$/);
  expect(await statusOf(`${one.name} --expires-within 1d`)).toBe(2);
  expect(await statusOf(`${one.name} --expires-within 1d --kind bmc`)).toBe(0);
});

test("another tray's certificate is not listed as the switch's", async () => {
  const one = await site.readySwitch();
  await untilKnown(one);
  const [other] = (await site.newRack(1)).switches;
  const { bmcIp, nvosIp } = one.spec;
  await sim.changeSwitch({ bmcMac: one.mac, bmcIp: "127.99.0.1", nvosIp: "127.99.0.2" });
  await sim.changeSwitch({ bmcMac: other.mac, bmcIp, nvosIp });
  await cli.run(`switch refresh ${one.name}`);
  await eventually(() => servedBy(one), {
    bmc: { certificate: undefined, problem: expect.stringContaining("pinned") },
  });
});

test("pages of any size give the same list, soonest first and unknown last", async () => {
  const rack = await site.readyRack(3);
  for (const one of rack.switches) await untilKnown(one);
  const waiting = [await site.waitingSwitch(), await site.waitingSwitch()];
  for (const one of waiting) await eventually(() => servedBy(one), { bmc: KNOWN });
  // One of the site's own that expires with a switch's, so that a page can end between them.
  const { certificate, observedAt } = (await servedBy(rack.switches[0])).nvos;
  const loaded = { kind: "client", use: "dhcp-adapter", source: "tls.crt", certificate, observedAt };
  await api.certificates.reportCertificates({ replica: "host/1", certificates: [loaded] });

  const query = { filter: site.filter(...rack.switches, ...waiting), kinds: ["client", "nvos", "bmc"] };
  const summary = (entries) =>
    entries.map(({ kind, name, certificate }) => [certificate?.notAfter.getTime(), kind, name]);
  const whole = summary(await listed(query));
  expect(whole).toHaveLength(11);
  const ends = whole.map(([end]) => end);
  expect(ends).toEqual(ends.toSorted((a, b) => a - b));
  for (const pageSize of [1, 2, 5]) expect(summary(await listed({ ...query, pageSize }))).toEqual(whole);
});

test("a client's certificate is forgotten once it has been left behind, or has long expired", async () => {
  // The fingerprint, which says what is to become of it, the name, the key, and the hours since its issue and its use.
  const seen = [
    ["newest", "ada", "k1", 1, 0],
    ["still open", "ada", "k1", 50, 0.01],
    ["gone: renewed", "ada", "k1", 50, 0.1],
    ["other machine", "ada", "k2", 50, 20],
    ["gone: replaced", "ada", "k3", 50, 30],
    ["only one", "bob", "k4", 500, 400],
    ["gone: expired", "eve", "k5", 2000, 1900],
  ];
  for (const row of seen)
    await site.rows(
      `insert into site.client_certificates (fingerprint, name, key_id, not_before, observed_at, not_after, names, chain, subject, issuer)
       select $1, $2, $3, issued, now() - $5 * interval '1h', issued + interval '1000h', '[]', '[]', '', ''
       from (select now() - $4 * interval '1h' as issued) as times`,
      ...row,
    );
  await pruneClients(site.servers.db);
  const left = await site.rows("delete from site.client_certificates returning fingerprint");
  expect(left.map(({ fingerprint }) => fingerprint).sort()).toEqual([
    "newest",
    "only one",
    "other machine",
    "still open",
  ]);
});

test("bad input is refused with its cause", async () => {
  for (const [words, cause] of [
    ["--kind root", "is not one of ca, server"],
    ["nobody", "no switch has the id"],
    ["--rack nowhere --expires-within 1d", "no switch matches"],
    ["--expires-within soon", "Write a duration"],
  ])
    expect(await cli.run(`certificate list ${words}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
  const pageToken = Buffer.from("2026-13-01T00:00:00.000Z switch a b").toString("base64url");
  await expect(api.certificates.listCertificates(ListCertificatesRequest.create({ pageToken }))).rejects.toMatchObject(
    refusal(status.INVALID_ARGUMENT, "page_token"),
  );
});
