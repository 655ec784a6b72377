import { NO_REPORTS, OWN_SOURCES, withReport } from "@signalbox/model";
import { settingsFrom } from "@signalbox/service/settings";
import { describe, expect, test } from "vitest";
import { decide } from "./decide.ts";
import { policyOf } from "./monitor.ts";

const START = Date.parse("2026-01-01T00:00:00Z");
const OPEN = { kind: "open" };
const CLOSED = { kind: "closed", why: "refused" };
const UNKNOWN = { kind: "unknown", why: "no proxy" };
const MINUTE = 60_000;

const settingsOf = (file) => settingsFrom(file, "site.toml").settings;
const policyFor = (own = {}, rest = {}) =>
  policyOf(settingsOf({ nvlink_config: { switch_reachability: own }, ...rest }));

/** One switch over time. Each pass takes the time that the one before asked for. */
function watch(given = {}, policy = policyFor()) {
  const facts = {
    id: "sw",
    nvosIp: "10.0.0.1",
    isPrimary: false,
    isKnown: true,
    activity: "running",
    ports: {},
    ...given,
  };
  const own = { facts, at: START, restartedAt: null, reports: NO_REPORTS, probes: 0 };
  const report = () => own.reports.merges[OWN_SOURCES.reachability] ?? null;
  function pass(...states) {
    const now = new Date(own.at);
    let decision = decide({ ...facts, report: report(), now }, policy);
    while (decision.kind === "call") {
      if (decision.name === "probe") own.probes++;
      decision = decision.onReply(decision.name === "probe" ? states : own.restartedAt);
    }
    const { ports, report: fresh } = decision.patch;
    facts.ports = ports;
    if (fresh === "withdraw") own.reports = NO_REPORTS;
    if (typeof fresh === "object") own.reports = withReport(own.reports, fresh, "merge", now);
    own.at += decision.recheckMs;
    return report()?.alerts.map(({ id }) => id) ?? [];
  }
  const fail = (times, ...states) => Array.from({ length: times }, () => pass(...states)).at(-1);
  return Object.assign(own, { pass, fail, report });
}

describe("H26 a silent port", () => {
  test("alerts after three failures in a row, dated from the first, and one success clears it", () => {
    const one = watch();
    one.pass(OPEN);
    expect([one.fail(2, CLOSED), one.pass(OPEN)]).toEqual([[], []]);
    const firstAt = new Date(one.at).toISOString();
    expect([one.fail(2, CLOSED), one.pass(CLOSED)]).toEqual([[], ["SwitchUnreachable"]]);
    expect(one.report().alerts).toMatchObject([{ target: "10.0.0.1:443", in_alert_since: firstAt }]);
    expect(one.pass(OPEN)).toEqual([]);
  });

  test("is known within two minutes by default, even if every probe times out", () => {
    const one = watch();
    one.pass(OPEN);
    one.fail(2, CLOSED);
    const { probe_timeout } = settingsOf({}).nvlink_config.switch_reachability;
    expect(one.at - START + 3 * probe_timeout).toBeLessThan(2 * MINUTE - 2_000);
    expect(one.pass(CLOSED)).toEqual(["SwitchUnreachable"]);
  });

  test("is probed again before its report is stale, however long run_interval is", () => {
    expect(policyFor({ run_interval: "1h" }).intervalMs).toBe(5 * MINUTE);
  });

  test("obeys NICo's keys", () => {
    const own = { enabled: true, run_interval: "1m", unreachable_alert_after: 1, nvos_port: 8765, nmx_t_port: 1 };
    const one = watch({ isPrimary: true }, policyFor(own));
    one.pass(CLOSED, CLOSED);
    expect(one.report().alerts.map(({ target }) => target)).toEqual(["10.0.0.1:8765", "10.0.0.1:1"]);
    expect(one.at - START).toBe(MINUTE);
  });

  test("that has never answered is no alert, unless the site file turns the probes on", () => {
    expect(watch({ isKnown: false }).fail(9, CLOSED)).toEqual([]);
    expect(watch({ isPrimary: true }).fail(9, OPEN, CLOSED)).toEqual([]);
    expect(watch({ isKnown: false }, policyFor({ enabled: true })).fail(3, CLOSED)).toEqual(["SwitchUnreachable"]);
    expect(policyFor({}, { component_manager: { nv_switch_backend: "mock" } }).isEnabled).toBe(false);
  });

  test("is neither raised nor cleared by trouble on our side", () => {
    const one = watch();
    expect(one.fail(5, UNKNOWN)).toEqual([]);
    one.fail(3, CLOSED);
    expect(one.fail(5, UNKNOWN)).toEqual(["SwitchUnreachable"]);
  });

  test("gets the boot time after a restart, even if it answered while it shut down", () => {
    const one = watch();
    one.restartedAt = new Date(START - 1_000);
    one.pass(OPEN);
    while (one.at < START + 10 * MINUTE) expect(one.pass(CLOSED)).toEqual([]);
    expect(one.fail(3, CLOSED)).toEqual(["SwitchUnreachable"]);
  });

  test("gets no more of the boot time once it has come back", () => {
    const one = watch();
    one.restartedAt = new Date(START - 2 * MINUTE);
    one.pass(OPEN);
    expect(one.fail(3, CLOSED)).toEqual(["SwitchUnreachable"]);
  });

  test.each(["busy", "restarting"])("is not probed while the switch is %s, unless its alert stands", (activity) => {
    const quiet = watch({ activity });
    expect([quiet.fail(5, CLOSED), quiet.probes]).toEqual([[], 0]);
    const one = watch();
    one.fail(3, CLOSED);
    one.facts.activity = activity;
    expect([one.pass(CLOSED), one.pass(OPEN)]).toEqual([["SwitchUnreachable"], []]);
  });

  test.each([{ activity: "off" }, { activity: "absent" }, { nvosIp: null }, { nvosIp: "10.0.0.2" }])(
    "loses its alert with %j",
    (change) => {
      const one = watch();
      one.fail(3, CLOSED);
      Object.assign(one.facts, change);
      expect(one.pass(CLOSED)).toEqual([]);
    },
  );
});
