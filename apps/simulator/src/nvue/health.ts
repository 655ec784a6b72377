// What NVUE shows of its tray's health. NVOS writes every reading as a string.
import { DetectorMode, Heat, Observer } from "@signalbox/proto/simulator";
import { DETECTORS, NVLINK_PORTS, THERMOMETERS } from "../health.ts";
import type { Tray } from "../tray.ts";

type Route = (tray: Tray, now: number) => object;

const FANS = ["FAN1/1", "FAN1/2", "FAN2/1", "FAN2/2", "FAN3/1", "FAN3/2"];

const keyed = <T>(names: string[], value: (name: string, index: number) => T): Record<string, T> =>
  Object.fromEntries(names.map((name, index) => [name, value(name, index)]));

function leakage({ health }: Tray): Record<string, { state: string } | null> {
  return keyed(health.withoutDetectors.has(Observer.NVUE) ? [] : DETECTORS, (name) => {
    const { wet, mode } = health.detector(Observer.NVUE, name);
    if (mode === DetectorMode.UNREADABLE) return null;
    return { state: mode === DetectorMode.DISABLED ? "N/A" : wet ? "leak" : "ok" };
  });
}

function temperatures({ health }: Tray, now: number): Record<string, Record<string, string>> {
  return Object.fromEntries(
    THERMOMETERS.map((one) => [
      one.nvueName,
      {
        current: health.degrees(one, now).toFixed(2),
        max: one.caution.toFixed(2),
        crit: one.critical.toFixed(2),
        state: health.heatOf(one) === Heat.NORMAL ? "ok" : "failed",
      },
    ]),
  );
}

function issues(tray: Tray, now: number): Record<string, { issue: string }> {
  const hot = Object.entries(temperatures(tray, now)).filter(([, { state }]) => state !== "ok");
  const wet = Object.entries(leakage(tray)).filter(([, sensor]) => sensor?.state === "leak");
  return Object.fromEntries([
    ...hot.map(([name]) => [name, { issue: "temperature is too hot" }]),
    ...wet.map(([name]) => [name, { issue: "detected leakage" }]),
  ]);
}

const light = (tray: Tray, now: number): string => (Object.keys(issues(tray, now)).length > 0 ? "amber" : "green");

function port(type: string, isUp: boolean): object {
  const diagnostics = isUp ? { 0: { status: "No issue was observed" } } : { 2: { status: "Negotiation failure" } };
  return { type, link: { state: { [isUp ? "up" : "down"]: {} }, diagnostics } };
}

const PORTS = Array.from({ length: NVLINK_PORTS }, (_, index) => `acp${index + 1}`);

/** By path. Like NVOS 25.02, `interface` ignores a filter, and lists the ports of every type. */
export const HEALTH_ROUTES = new Map<string, Route>(
  Object.entries({
    "platform/environment/leakage": leakage,
    "platform/environment/temperature": temperatures,
    "platform/environment/fan": () =>
      keyed(FANS, () => ({ "current-speed": "12400", "min-speed": "6000", "max-speed": "33000", state: "ok" })),
    "platform/environment": (tray, now) => ({
      ...keyed(FANS, () => ({ state: "ok", type: "fan" })),
      ...Object.fromEntries(
        Object.entries(temperatures(tray, now)).map(([name, { state }]) => [name, { state, type: "temperature" }]),
      ),
      FAN_STATUS: { state: "green", type: "led" },
      STATUS: { state: light(tray, now), type: "led" },
    }),
    "system/health": (tray, now) => ({
      status: light(tray, now) === "green" ? "OK" : "Not OK",
      "status-led": light(tray, now),
      issues: issues(tray, now),
    }),
    "system/reboot/reason": ({ record, systemResetAt }) => ({
      reason: record.restarts + record.flashes > 0 ? "reboot command" : "Power Loss",
      gentime: new Date(systemResetAt).toISOString().slice(0, 19).replace("T", " "),
      user: "system",
    }),
    "cluster/apps": ({ clusterEnabled }) =>
      keyed(clusterEnabled ? ["nmx-controller", "nmx-telemetry"] : [], () => ({ status: "ok", reason: "" })),
    "sdn/partition": ({ fabric, health }) =>
      keyed(fabric ? ["32766"] : [], () => ({
        name: "Default Partition",
        health: health.portsDown > 0 ? "degraded_bandwidth" : "healthy",
        "num-gpus": "72",
      })),
    interface: ({ health }) => ({
      ...keyed(PORTS, (_name, index) => port("nvl", index >= health.portsDown)),
      fnm1: port("fnm", true),
      eth0: port("eth", true),
      eth1: port("eth", false),
    }),
  } satisfies Record<string, Route>),
);
