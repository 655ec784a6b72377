// Renaming and labelling from the command line, and what the events and the audit then show.
import { expect, test } from "vitest";
import { manifestOf, operateRacks } from "../site/racks.fixture.ts";
import { operatorOf } from "./operator.fixture.ts";

const site = await operateRacks();
const { ok, run, save } = operatorOf(site);

test("an operator renames, labels and upgrades, and reads it all back", async () => {
  const rack = await site.ingestedRack();
  const [one, two] = rack.switches;
  expect(await ok(`switch rename ${one.name} spine`)).toBe(`${one.name} now has the name spine\n`);
  expect(await ok(`switch label --rack ${rack.id} --set pool=a --dry-run`)).toContain("spine would have the labels");
  expect(await ok("switch label spine --set pool=b --remove environment")).toBe("spine now has the labels pool=b\n");
  expect(await ok(`rack describe ${rack.id} 'Row 4'`)).toContain('now has the description "Row 4"');
  expect((await run("switch label spine --set pool")).stderr).toContain("is not KEY=VALUE");
  expect((await run("switch label --set pool=c")).stderr).toContain("name the switches");

  await expect.poll(() => ok("events spine --from newest")).toMatch(/spine +details +rack .*slot \d+.*labels pool=b/);
  expect(await ok("events spine --json")).not.toContain("slot_number");
  expect(JSON.parse(await ok("events spine --json --topic details --from newest"))).toMatchObject({
    kind: "switch.details",
    labels: { pool: "b" },
  });

  await save("manifest.json", manifestOf("2.0.0"));
  await ok(`rack upgrade ${rack.id} --switch spine --activity firmware --manifest manifest.json --yes --wait`);
  expect(await ok("audit --switch spine")).toMatch(/RequestRackMaintenance +OK +succeeded +manifest \S+@[0-9a-f]{12} /);
  expect(await ok(`audit --switch ${two.name}`)).not.toMatch(/RequestRackMaintenance|EditSwitchMetadata/);
  expect((await run(`switch rename ${two.name} Spine`)).stderr).toContain("another switch also goes by Spine");
});
