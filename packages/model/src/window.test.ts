import { expect, test } from "vitest";
import { describeWindow, isWindowOpen, nextOpening, parseWindow } from "./window.ts";

/** Each stretch of the two days from `day` in which the window is open, in UTC. */
function stretches(text: string, day: string): string[] {
  const window = parseWindow(text);
  const edges: string[] = [];
  for (let at = Date.parse(day); at < Date.parse(day) + 2 * 86_400_000; at += 15 * 60_000) {
    if (isWindowOpen(window, new Date(at)) !== (edges.length % 2 === 1))
      edges.push(new Date(at).toISOString().slice(8, 16));
  }
  return edges.flatMap((edge, index) => (index % 2 === 0 ? `${edge} to ${edges[index + 1]}` : []));
}

// In 2026 Berlin's clocks go from 02:00 to 03:00 on Sunday 29 March, and from 03:00 to 02:00 on Sunday 25 October.
test.each([
  ["runs past midnight from its own day only", "Fri 22:00-04:00 UTC", "2026-06-05", ["05T22:00 to 06T04:00"]],
  ["runs from Sunday into Monday", "Sun 23:00-01:00 UTC", "2026-06-07", ["07T23:00 to 08T01:00"]],
  ["has the zone's days", "Sat 00:00-24:00 Asia/Kathmandu", "2026-06-05", ["05T18:15 to 06T18:15"]],
  ["is an hour shorter in spring", "Sat 22:00-04:00 Europe/Berlin", "2026-03-28", ["28T21:00 to 29T02:00"]],
  ["is an hour longer in autumn", "Sat 22:00-04:00 Europe/Berlin", "2026-10-24", ["24T20:00 to 25T03:00"]],
  ["inside the missing hour does not open", "02:15-02:45 Europe/Berlin", "2026-03-28", ["28T01:15 to 28T01:45"]],
  [
    "that begins in the missing hour opens after it",
    "Sun 02:30-04:00 Europe/Berlin",
    "2026-03-28",
    ["29T01:00 to 29T02:00"],
  ],
  [
    "inside the repeated hour opens twice",
    "Sun 02:15-02:45 Europe/Berlin",
    "2026-10-24",
    ["25T00:15 to 25T00:45", "25T01:15 to 25T01:45"],
  ],
])("X44 a window %s", (_, text, day, open) => {
  expect(stretches(text, day)).toEqual(open);
});

test.each([
  ["Mon-Fri 22:07-04:00 UTC", "2026-06-06T04:00Z", "2026-06-08T22:07"],
  ["Sun 02:10-02:20 Europe/Berlin", "2026-03-22T02:00Z", "2026-04-05T00:10"],
  ["Sun 02:31-04:00 Europe/Berlin", "2026-03-28T12:00Z", "2026-03-29T01:00"],
  ["Sun 02:10-02:20 Europe/Berlin", "2026-10-25T00:20Z", "2026-10-25T01:10"],
])("X44 %s, closed at %s, opens at %s", (text, now, opening) => {
  expect(nextOpening(parseWindow(text), new Date(now))).toEqual(new Date(`${opening}Z`));
});

test("a window is read as people type it, and is shown so that it reads back", () => {
  const window = parseWindow(" friday-Mon, wed  9:00 – 17:30 America/Port-au-Prince ");
  expect(describeWindow(window)).toBe("Mon,Wed,Fri,Sat,Sun 09:00-17:30 America/Port-au-Prince");
  expect(parseWindow(describeWindow(window))).toEqual(window);
});

test.each([
  ["22:00-04:00", "days, hours and a time zone"],
  ["22-4 UTC", "days, hours and a time zone"],
  ["24:00-25:00 UTC", "days, hours and a time zone"],
  ["02:00-02:00 UTC", "begins when it ends"],
  ["Weekdays 22:00-04:00 UTC", "name its days"],
  ["22:00-04:00 Europe/Berln", "name of a time zone"],
  ["22:00-04:00 +01:00", "name of a time zone"],
  ["22:00-04:00 IST", "name of a time zone"],
])("the window %j is refused", (text, why) => {
  expect(parseWindow(text)).toContain(why);
});
