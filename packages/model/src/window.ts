// The hours in which a rollout may start racks (X44). A window is a matter of what the zone's clocks show, so one in
// the hour that summer time leaves out does not open that day, and one in the hour that is repeated opens twice.

export interface Window {
  /** Those on which it opens, with 0 for Monday. */
  days: number[];
  /** Minutes after midnight. One that ends before it begins runs into the next day. */
  from: number;
  to: number;
  zone: string;
}

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const DAY_MINUTES = 24 * 60;
const MINUTE_MS = 60_000;
const FORM = 'must be days, hours and a time zone, such as "Mon-Fri 22:00-04:00 Europe/Berlin"';

function clockOf(timeZone: string): Intl.DateTimeFormat {
  const shown = { weekday: "long", hour: "numeric", minute: "numeric", hourCycle: "h23" } as const;
  return new Intl.DateTimeFormat("en-US", { timeZone, ...shown });
}

function dayNamed(name: string): number {
  return name.length < 3 ? -1 : DAYS.findIndex((day) => day.toLowerCase().startsWith(name.toLowerCase()));
}

/** `Fri-Mon` goes over the weekend. */
function parseDays(text: string): number[] | undefined {
  const days = new Set<number>();
  for (const range of text.split(",")) {
    const [first = -1, last = first, extra] = range.split("-").map(dayNamed);
    if (first < 0 || last < 0 || extra !== undefined) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add((first + step) % 7);
  }
  return [...days].sort();
}

function parseTime(text: string): number {
  const [, hours, minutes] = /^(\d{1,2}):([0-5]\d)$/.exec(text) ?? [];
  return Number(hours) * 60 + Number(minutes);
}

function isZone(name: string): boolean {
  try {
    clockOf(name);
  } catch {
    return false;
  }
  // An offset knows nothing of summer time, and an abbreviation such as IST stands for several zones.
  return name.includes("/") || name.toUpperCase() === "UTC";
}

/** Gives the window, or what is wrong with the text. Without days, it opens every day. */
export function parseWindow(text: string): Window | string {
  const words = text
    .trim()
    .replace(/\s*,\s*/g, ",")
    .replace(/\s*[-–]\s*/g, "-")
    .split(/\s+/);
  const [zone = "", hours = "", dayList = "Mon-Sun", extra] = words.toReversed();
  const [from = Number.NaN, to = Number.NaN, third] = hours.split("-").map(parseTime);
  if (extra !== undefined || third !== undefined || !(from < DAY_MINUTES && to <= DAY_MINUTES)) return FORM;
  if (from === to) return "begins when it ends; a whole day is 00:00-24:00";
  const days = parseDays(dayList);
  if (!days) return "must name its days such as Sat,Sun or Mon-Fri";
  return isZone(zone) ? { days, from, to, zone } : "must end in the name of a time zone, such as Europe/Berlin or UTC";
}

/** As `parseWindow` reads it. */
export function describeWindow({ days, from, to, zone }: Window): string {
  const time = (minutes: number): string =>
    [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
  const names = days.length < 7 ? `${days.map((day) => DAYS[day]?.slice(0, 3)).join(",")} ` : "";
  return `${names}${time(from)}-${time(to)} ${zone}`;
}

function isOpenOn(clock: Intl.DateTimeFormat, { days, from, to }: Window, at: Date | number): boolean {
  const shown = Object.fromEntries(clock.formatToParts(at).map(({ type, value }) => [type, value]));
  const day = DAYS.indexOf(shown.weekday ?? "");
  const minute = Number(shown.hour) * 60 + Number(shown.minute);
  if (from < to) return days.includes(day) && minute >= from && minute < to;
  return minute >= from ? days.includes(day) : minute < to && days.includes((day + 6) % 7);
}

export function isWindowOpen(window: Window, now: Date): boolean {
  return isOpenOn(clockOf(window.zone), window, now);
}

/** Zones differ, and clocks change, by whole quarters of an hour. */
const QUARTER_MS = 15 * MINUTE_MS;
/** A weekly window may lose one turn to summer time. */
const HORIZON_MS = 15 * DAY_MINUTES * MINUTE_MS;

/** For a window that is closed. It opens at its own minute, or when the clocks are changed to a time inside it. */
export function nextOpening(window: Window, now: Date): Date | undefined {
  const clock = clockOf(window.zone);
  const after = now.getTime();
  for (let quarter = after - (after % QUARTER_MS); quarter < after + HORIZON_MS; quarter += QUARTER_MS) {
    const moments = [quarter, quarter + ((window.from * MINUTE_MS) % QUARTER_MS)];
    const opening = moments.find((at) => at > after && isOpenOn(clock, window, at));
    if (opening) return new Date(opening);
  }
  return undefined;
}
