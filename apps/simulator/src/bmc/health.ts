// What a BMC shows of its tray's health: sensors, leak detectors, and the statuses that follow them.
import { DetectorMode, Heat, Observer } from "@signalbox/proto/simulator";
import { THERMOMETER_RANGE, THERMOMETERS, type Thermometer } from "../health.ts";
import type { Tray } from "../tray.ts";

export type Health = "OK" | "Warning" | "Critical";
type Properties = Record<string, unknown>;

export const LEAK_CHASSIS = "MGX_BMC_0";

const worst = (all: Health[]): Health =>
  all.includes("Critical") ? "Critical" : all.includes("Warning") ? "Warning" : "OK";

function thermometerHealth({ health }: Tray, thermometer: Thermometer): Health {
  const heat = health.heatOf(thermometer);
  return heat === Heat.NORMAL ? "OK" : heat === Heat.WARNING ? "Warning" : "Critical";
}

/** The worst of one chassis' sensors, or of the whole tray's. A leak is no part of it. */
export function sensorHealth(tray: Tray, chassis?: string): Health {
  const own = THERMOMETERS.filter((one) => chassis === undefined || one.chassis === chassis);
  return worst(own.filter((one) => isAwake(tray, one.chassis)).map((one) => thermometerHealth(tray, one)));
}

/** Only the BMC's own board has power while the tray is off. */
const isAwake = (tray: Tray, chassis: string): boolean => tray.powerOn || chassis === LEAK_CHASSIS;

export interface Sensor {
  id: string;
  chassis: string;
  read(tray: Tray, now: number): Properties;
}

function sensor(
  id: string,
  chassis: string,
  fixed: Properties,
  measure: (tray: Tray, now: number) => [reading: number, health: Health],
): Sensor {
  const read = (tray: Tray, now: number): Properties => {
    if (!isAwake(tray, chassis))
      return { ...fixed, Reading: null, Status: { Health: "OK", State: "UnavailableOffline" } };
    const [Reading, Health] = measure(tray, now);
    return { ...fixed, Reading, Status: { Health, State: "Enabled" } };
  };
  return { id, chassis, read };
}

function temperature(one: Thermometer): Sensor {
  const fixed = {
    ReadingType: "Temperature",
    ReadingUnits: "Cel",
    ReadingRangeMin: THERMOMETER_RANGE.min,
    ReadingRangeMax: THERMOMETER_RANGE.max,
    Thresholds: {
      LowerCaution: { Reading: 5 },
      UpperCaution: { Reading: one.caution },
      UpperCritical: { Reading: one.critical },
      UpperFatal: { Reading: one.fatal },
    },
  };
  return sensor(one.id, one.chassis, fixed, (tray, now) => [
    tray.health.degrees(one, now),
    thermometerHealth(tray, one),
  ]);
}

function voltage(id: string, chassis: string, volts: number): Sensor {
  const at = (percent: number): Properties => ({ Reading: Math.round(volts * percent * 10) / 1000 });
  const fixed = {
    ReadingType: "Voltage",
    ReadingUnits: "V",
    ReadingRangeMin: 0,
    ReadingRangeMax: volts * 2,
    Thresholds: { LowerCritical: at(85), LowerCaution: at(90), UpperCaution: at(110), UpperCritical: at(115) },
  };
  return sensor(id, chassis, fixed, () => [volts, "OK"]);
}

/** These have neither thresholds nor a range. */
function power(id: string, chassis: string, watts: number): Sensor {
  return sensor(id, chassis, { ReadingType: "Power", ReadingUnits: "W" }, () => [watts, "OK"]);
}

export const SENSORS: Sensor[] = [
  ...THERMOMETERS.map(temperature),
  ...["MGX_NVSwitch_0", "MGX_NVSwitch_1"].flatMap((asic) => [
    voltage(`${asic}_VDD_Voltage_0`, asic, 0.8),
    voltage(`${asic}_HVDD_Voltage_0`, asic, 1.2),
    power(`${asic}_Power_0`, asic, 310),
  ]),
  voltage("HSC_0_Voltage_0", "System_0", 54),
  voltage("CPU_0_Voltage_0", "System_0", 1.8),
  power("HSC_0_Power_0", "System_0", 780),
  voltage("MGX_BMC_0_Voltage_0", LEAK_CHASSIS, 3.3),
];

export const hasDetectors = ({ health }: Tray): boolean => !health.withoutDetectors.has(Observer.BMC);

/** Redfish ids have no hyphen here, so a detector's id is not its label. */
export const detectorId = (name: string): string => name.toLowerCase().replace("-", "");

export const isUnreadable = ({ health }: Tray, name: string): boolean =>
  health.detector(Observer.BMC, name).mode === DetectorMode.UNREADABLE;

export function leakDetector({ health }: Tray, name: string): Properties {
  const { wet, mode } = health.detector(Observer.BMC, name);
  const state = wet ? "Critical" : "OK";
  return {
    UserLabel: name,
    LeakDetectorType: "Moisture",
    DetectorState: state,
    Status: { Health: state, State: mode === DetectorMode.DISABLED ? "Disabled" : "Enabled" },
  };
}
