import { listRacks, listSwitches } from "@signalbox/client";
import { Activity, RequestRackMaintenanceRequest } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { afterEach, describe, expect, test } from "vitest";
import { configureSite } from "../site/config.fixture.ts";
import { eventually, PROFILE } from "../site.fixture.ts";
import { hasChromium, openBrowser, textOf } from "./browser.fixture.ts";
import { serveConsole } from "./console.fixture.ts";

const PAIR = { ...PROFILE, rack_capabilities: { switch: { vendor: "NVIDIA", count: 2 } } };

describe.skipIf(!hasChromium)("the console in Chromium", async () => {
  if (!hasChromium) return void test.skip("chromium is not on PATH");
  const site = await configureSite({ racks: true, settings: { rack_profiles: { NVL72: PROFILE, PAIR } } });
  const served = await serveConsole(site);
  const visit = await openBrowser(served.url);

  // The overview shows the whole site, so each test leaves it empty.
  afterEach(async () => {
    const { api } = site;
    for await (const { id } of listSwitches(api, {}))
      await api.switches.deleteSwitch({ switch: id, force: true, deleteExpected: true });
    await api.forge.deleteAllExpectedRacks({});
    for await (const { id } of listRacks(api)) await api.forge.adminForceDeleteRack({ rackId: { id } });
  });

  test("shows a bring-up as it happens, and then the rack, which can be paused", async () => {
    const { page, card, button, dialog } = await visit("otto");
    await textOf(card("Racks")).toContain("The inventory is empty");
    const rack = await site.newRack(2, "PAIR");
    const [first, second] = rack.switches;
    await site.holdJobs(second, JobKind.CERTIFICATE);
    await site.importRacks(rack);

    const counts = page.getByRole("navigation", { name: "Switches by status" });
    await textOf(counts).toContain("Running 1 Provisioned 0 Provisioning 1");
    await textOf(card("Racks")).toMatch(new RegExp(`${first.name} .*Ready ${second.name} .*Configuring`));
    await site.cure(second);
    await textOf(card("Racks")).toContain(`${rack.id} Ready`);
    await textOf(counts).toContain("Running 2 Provisioned 0 Provisioning 0");
    await textOf(page.getByRole("main")).toContain("Nothing needs a person");

    await page.getByRole("link", { name: rack.id, exact: true }).click();
    await textOf(card("Trays")).toMatch(new RegExp(`${first.name} primary .*Completed .*${second.name} .*Completed`));
    await button("Pause…").click();
    await dialog.getByLabel("Reason").fill("recabling");
    await button("Pause").click();
    await textOf(card("Explanation")).toContain("recabling");
    await page.goBack();
    await textOf(card("Racks")).toContain(`${rack.id} Paused`);
    await textOf(card("Needs a person")).toMatch(new RegExp(`The rack is paused.*recabling.* ${rack.id}`));
    await site.api.racks.unpauseRack({ rackId: rack.id });
  });

  test("shows failures under their one cause, and resumes them in the person's name", async () => {
    const { page, card, button, dialog } = await visit("otto");
    const failed = [await site.failedSwitch(JobKind.CERTIFICATE), await site.failedSwitch(JobKind.CERTIFICATE)];
    const group = card("Needs a person").getByRole("listitem");
    await textOf(group).toMatch(new RegExp(`^2 switches .*the switch said no.* ${failed[0].name} ${failed[1].name}`));

    await button("Resume all…").click();
    await textOf(dialog).toContain("2 switches: ");
    for (const one of failed) expect((await site.show(one)).state).toBe("Error");
    await button("Resume").click();
    await textOf(page.getByRole("main")).toContain("Nothing needs a person");
    for (const one of failed) await site.until(one, { usable: true });
    const [entry] = await served.audited(failed[0].id);
    expect(entry).toMatchObject({ requester: "otto", role: "operator", result: "OK" });
    expect(entry.method).toMatch(/ResumeSwitches$/);
    expect(await site.operationsOf(failed[1].id)).toMatchObject([{ requester: "otto" }]);
  });

  test("abandons a job that never ends, when the switch's explanation advises that", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.CERTIFICATE));
    await site.until(one, "Configuring/ConfigureCertificate/WaitForComplete");
    await site.outlastSla(one);
    const { card, button, dialog } = await visit("otto", `/switch?id=${one.name}`);
    await button("Abandon the job…").click();
    await dialog.getByLabel("Reason").fill("RMS is stuck");
    await button("Abandon").click();
    await textOf(card("Explanation")).toContain("abandoned by otto: RMS is stuck");
    await site.cure(one);
    await site.resume(one);
  });

  test("restarts a switch once when the reply is lost and the button is pressed again", async () => {
    const one = await site.readySwitch();
    const { page, button, dialog } = await visit("otto", `/switch?id=${one.name}`);
    await button("Power…").click();
    await textOf(dialog.getByRole("listitem")).toContain(one.name);
    await page.route("**/requestMaintenance", (route) => route.fetch().then(() => route.abort("connectionreset")), {
      times: 1,
    });
    await button("Send").click();
    await textOf(dialog.getByRole("alert")).toContain("Pressing Send again is safe");
    await site.succeeds((await site.operationsOf(one.id))[0]);
    await button("Send").click();
    await textOf(page.locator("output")).toContain("Accepted");
    expect(await site.operationsOf(one.id)).toHaveLength(1);
    expect((await site.device(one)).restarts).toBe(1);
  });

  test("leaves alone a pause or a cycle that is newer than its dialog", async () => {
    const { api } = site;
    const rack = await site.readyRack(2, "PAIR");
    const [rackId, [one]] = [rack.id, rack.switches];
    const shown = async () => (await api.racks.getRack({ rackId })).rack;
    const atRest = () => eventually(shown, { state: "Ready", cycle: { open: false } });
    await atRest();
    const { button, dialog } = await visit("otto", `/rack?id=${rackId}`);
    async function overtaken(verb: string, change: () => Promise<unknown>, now: string | (() => string)) {
      await button(`${verb}…`).click();
      if (verb === "Pause") await dialog.getByLabel("Reason").fill("mine");
      await change();
      await button(verb).click();
      await textOf(dialog.getByRole("alert")).toContain(typeof now === "string" ? now : now());
      await button("Close").click();
    }
    await overtaken("Pause", () => api.racks.pauseRack({ rackId, reason: "cables" }), "paused by tester: cables");
    const pauseAnew = () =>
      api.racks.unpauseRack({ rackId }).then(() => api.racks.pauseRack({ rackId, reason: "fans" }));
    await overtaken("Unpause", pauseAnew, "paused by tester: fans");
    expect((await shown()).pause.reason).toBe("fans");
    await api.racks.unpauseRack({ rackId });

    let operation: { id: string };
    async function nextCycle() {
      await site.cure(one);
      await atRest();
      await site.holdJobs(one, JobKind.CERTIFICATE);
      const request = RequestRackMaintenanceRequest.create({ rackId, work: { activities: [Activity.FABRIC] } });
      ({ operation } = await api.racks.requestRackMaintenance(request));
      await eventually(shown, { state: expect.stringContaining("Maintenance") });
    }
    await nextCycle();
    await overtaken("Terminate", nextCycle, () => operation.id);
    await site.cure(one);
    await site.succeeds(operation);
  });

  test("is refused by the server when a viewer's page is made to offer an action", async () => {
    const one = await site.failedSwitch(JobKind.CERTIFICATE);
    const { button, dialog } = await visit("vera", `/switch?id=${one.name}`);
    expect(await button("Pause…").isDisabled()).toBe(true);
    await button("Pause…").evaluate((element) => element.removeAttribute("disabled"));
    await button("Pause…").click();
    await dialog.getByLabel("Reason").fill("because I can");
    await button("Pause").click();

    await textOf(dialog.getByRole("alert")).toMatch(/viewer/);
    expect((await site.show(one)).pause).toBeUndefined();
    expect((await served.audited("PauseSwitch"))[0]).toMatchObject({ requester: "vera", result: "PERMISSION_DENIED" });
    await site.resume(one);
  });

  test("shows markup in a name, a label and a backend's message as text", async () => {
    const [name, label, message] = ["name", "label", "message"].map((id) => `<img id=${id} src=x>"'&amp;</a><u>`);
    const one = await site.newSwitch(({ entry, mac }) => {
      entry.metadata = { name, labels: [{ key: "note", value: label }] };
      return site.sim.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: mac, jobKind: JobKind.CERTIFICATE, message });
    });
    const { page, card, button, dialog } = await visit("ada");
    const expectNoElement = async () => expect(await page.locator("img[id], u").count()).toBe(0);

    await textOf(card("Needs a person")).toContain(message);
    await expectNoElement();
    await card("Needs a person").getByRole("link", { name }).click();
    await textOf(page.getByRole("heading", { level: 1 })).toBe(name);
    await textOf(card("Explanation")).toContain(`Backend said ${message}`);
    await textOf(card("Timeline")).toContain(message);
    await button("Resume…").click();
    await textOf(dialog.getByRole("listitem")).toContain(name);
    await expectNoElement();
    await button("Close").click();
    await page.getByRole("link", { name: `note=${label}` }).click();
    await textOf(card("1 switch")).toContain(name);
    await expectNoElement();
    await site.cure(one);
    await site.resume(one);
  });

  test("shows a switch's resources, and lists one that the switch rejects as needing a person", async () => {
    const one = await site.readySwitch();
    await site.sim.injectFault({ kind: FaultKind.NVUE_INVALID, bmcMac: one.mac, message: "no such server" });
    await site.apply(one, { ntp_servers: ["192.0.2.1", "192.0.2.2"] });
    const { page, card } = await visit("vera");
    await textOf(card("Needs a person")).toMatch(/resource does not hold.* NvosSettings.*no such server/);
    await card("Needs a person").getByRole("link", { name: one.name }).click();
    await textOf(card("Configuration")).toMatch(/Rejected .*no such server.* 192.0.2.1, 192.0.2.2 .*Not applied yet/);

    await site.cure(one);
    await site.apply(one, { ntp_servers: ["192.0.2.3"] });
    await textOf(card("Configuration")).toMatch(/Applied .*192.0.2.3 Generation 2/);
    await page.goBack();
    await textOf(page.getByRole("main")).toContain("Nothing needs a person");
  });

  test("finds a switch and restarts it, by keyboard alone", async () => {
    // With a rack before it, the End key has somewhere to go.
    await site.readySwitch();
    const one = await site.readySwitch();
    const { page, dialog, card } = await visit("otto", "/?size=small");
    const focused = page.locator(":focus");
    async function tabTo(selector: string) {
      for (let presses = 0; !(await focused.and(page.locator(selector)).count()); presses++) {
        expect(presses).toBeLessThan(60);
        await page.keyboard.press("Tab");
      }
    }
    await tabTo(".tile");
    await page.keyboard.press("End");
    expect(await focused.getAttribute("aria-label")).toBe(`${one.spec.rackId}: 1 Running`);

    await page.keyboard.type(`/${one.mac.replaceAll(":", "-")}`);
    await page.keyboard.press("Enter");
    await textOf(page.getByRole("heading", { level: 1 })).toBe(one.name);
    await tabTo("button:text-is('Power…')");
    await page.keyboard.press("Enter");
    await textOf(dialog).toContain("the NVLink traffic through it stops");
    await page.keyboard.press("Escape");
    await textOf(focused).toBe("Power…");
    expect(await site.operationsOf(one.id)).toEqual([]);

    await page.keyboard.press("Enter");
    await dialog.locator("[type=submit]:enabled").waitFor();
    await tabTo("[type=submit]");
    await page.keyboard.press("Enter");
    await textOf(card("Operations")).toMatch(/Succeeded.* otto/);
    expect((await site.device(one)).restarts).toBe(1);
  });

  test("decommissions a switch only once its name is typed", async () => {
    const one = await site.readySwitch();
    const { button, dialog, card } = await visit("ada", `/switch?id=${one.id}`);
    await button("Decommission…").click();
    await textOf(dialog.getByRole("listitem")).toContain(`${one.name}: `);
    expect(await button("Decommission").isDisabled()).toBe(true);
    await dialog.getByLabel("To confirm").fill(one.name);
    await button("Decommission").click();
    await textOf(card("Timeline")).toContain("Decommissioning");
  });

  test("gives each view a URL, and loads only its own files for all of them", async () => {
    const { name, spec } = await site.readySwitch();
    const { page, requests } = await visit("vera");
    for (const [path, title] of [
      ["/switches?status=Running", "Switches"],
      [`/rack?id=${spec.rackId}`, spec.rackId],
      [`/switch?id=${name}`, name],
      ["/rollouts", "Rollouts"],
      ["/operations", "Operations"],
    ]) {
      await page.goto(path);
      await textOf(page.getByRole("heading", { level: 1 })).toBe(title);
    }
    await page.goto("/switch?id=no-such-switch");
    await textOf(page.getByRole("alert")).toContain("no-such-switch");
    expect(requests).toContainEqual(expect.stringMatching(/\.woff2$/));
    expect(new Set(requests.map((address) => new URL(address).origin))).toEqual(new Set([served.url]));
  });

  test.each([
    ["the console stops", "connection to the console's server is lost", served.stop, served.start],
    ["the console falls silent", "is lost", () => served.signal("SIGSTOP"), () => served.signal("SIGCONT")],
    [
      "the API stops",
      "The API does not answer",
      () => site.stopService("component-manager"),
      () => site.startService("component-manager", { listen: site.address }),
    ],
  ])("says that its data is stale when %s, and catches up", async (_what, reason, cut, mend) => {
    const one = await site.readySwitch();
    const { page } = await visit("vera", `/switches?q=${one.name}`);
    const [row, top] = [page.getByRole("row", { name: one.name }), page.locator(".pinned")];
    await textOf(row).toContain("Running");

    await cut();
    try {
      await textOf(top).toMatch(new RegExp(`This data is stale. It was current \\d+s ago.*${reason}`));
      await textOf(row).toContain("Running");
    } finally {
      await mend();
    }
    await expect.poll(() => site.pause(one)).toBeDefined();
    await textOf(row).toContain("Paused");
    await textOf(top).toMatch(/Live vera viewer$/);
  });
});
