import { expect, test } from "vitest";
import { SWITCH_EDGES } from "./switch-edges.ts";
import { OLDER_STATES, STORED_STATES } from "./switch-state.fixture.ts";
import { awaitedJobId, parseSwitchState, switchSlaMs, switchStateLabel } from "./switch-state.ts";

const read = (json: string) => parseSwitchState(JSON.parse(json));

/** With the keys of every object reversed, since PostgreSQL does not keep their order. */
const reordered = (json: string) =>
  JSON.parse(json, (_, value) =>
    typeof value === "object" ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );

test.each(STORED_STATES)("%s reads and writes exactly", (label, json) => {
  expect(JSON.stringify(parseSwitchState(reordered(json)))).toBe(json);
  expect(switchStateLabel(read(json))).toBe(label);
});

test.each(OLDER_STATES)("the older form %s is read", (older, today) => {
  expect(JSON.stringify(read(older))).toBe(today);
});

test.each([
  "null",
  "{}",
  '{"state":"Ready"}',
  '{"state":"rotatingbmc","retry_count":"none"}',
  '{"state":"error"}',
  '{"state":"configuring","config_state":"rotateospassword"}',
  '{"state":"configuring","config_state":{"DisableMtls":{"disable_mtls":{"WaitForComplete":{}}}}}',
  '{"state":"maintenance","operation":{"operation":"PowerOn"}}',
  '{"state":"decommissioning","decommissioning_state":{"state":"waitingfornvosfactoryreset"}}',
])("%s is not recognized, and is given back as it is stored", (json) => {
  expect(switchStateLabel(read(json))).toBe("Unrecognized");
  expect(JSON.stringify(read(json))).toBe(json);
});

test.each(STORED_STATES)("%s shows the job that it waits for, if any", (_, json) => {
  expect(awaitedJobId(read(json))).toBe(json.includes("job_id") ? "j-7" : undefined);
});

test("the limit of a state is five minutes, but for states of rest, RotatingBmc and the waits of decommissioning", () => {
  const minutes = STORED_STATES.map(([label, json]) => [label, (switchSlaMs(read(json)) ?? Infinity) / 60_000]);
  expect(Object.fromEntries(minutes.filter(([, limit]) => limit !== 5))).toEqual({
    Ready: Infinity,
    Error: Infinity,
    RotatingBmc: 15,
    "Decommissioning/Decommissioned": Infinity,
    "Decommissioning/WaitingForNvosFactoryReset": 15,
    "Decommissioning/WaitingForNvosDhcpAcknowledgement": 15,
    "Decommissioning/WaitingForBmcDhcpAcknowledgement": 15,
  });
});

test("the edges join real states, and lead from Created to each of them", () => {
  const edges = Object.values(SWITCH_EDGES).flat();
  const reached = new Set(["Created"]);
  for (const label of reached) for (const { from, to } of edges) if (from === label) reached.add(to);
  expect(reached).toEqual(new Set(STORED_STATES.map(([label]) => label)));
  expect(edges.filter(({ from }) => !reached.has(from))).toEqual([]);
});
