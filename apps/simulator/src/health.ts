// How well a tray is. Its BMC and its NVOS each show this in their own way.
import { DetectorMode, type HealthState, Heat, Observer } from "@signalbox/proto/simulator";

export const NVLINK_PORTS = 144;
export const DETECTORS = [1, 2, 3, 4, 5, 6].map((number) => `LEAKAGE-${number}`);
export const OBSERVERS = [Observer.BMC, Observer.NVUE];

export interface Thermometer {
  /** The BMC's name for it, and the chassis that it lies under. */
  id: string;
  chassis: string;
  nvueName: string;
  normal: number;
  caution: number;
  critical: number;
  fatal: number;
}

export const THERMOMETER_RANGE = { min: -40, max: 150 };

const ASIC = { normal: 52, caution: 95, critical: 105, fatal: 120 };
const CHIP = { normal: 44, caution: 85, critical: 95, fatal: 105 };
const AIR = { normal: 31, caution: 55, critical: 65, fatal: 75 };

export const THERMOMETERS: Thermometer[] = [
  { id: "MGX_NVSwitch_0_TEMP_0", chassis: "MGX_NVSwitch_0", nvueName: "ASIC1", ...ASIC },
  { id: "MGX_NVSwitch_1_TEMP_0", chassis: "MGX_NVSwitch_1", nvueName: "ASIC2", ...ASIC },
  { id: "MGX_NVSwitch_0_VR_TEMP_0", chassis: "MGX_NVSwitch_0", nvueName: "PMIC-1-Temp", ...CHIP },
  { id: "MGX_NVSwitch_1_VR_TEMP_0", chassis: "MGX_NVSwitch_1", nvueName: "PMIC-2-Temp", ...CHIP },
  { id: "CPU_0_TEMP_0", chassis: "System_0", nvueName: "CPU-Pack-Temp", ...CHIP },
  { id: "HSC_0_TEMP_0", chassis: "System_0", nvueName: "HSC-VinDC-Temp", ...CHIP },
  { id: "Ambient_0_TEMP_0", chassis: "System_0", nvueName: "Ambient-MNG-Temp", ...AIR },
  { id: "MGX_BMC_0_TEMP_0", chassis: "MGX_BMC_0", nvueName: "BMC-Temp", ...CHIP },
];

export interface Detector {
  wet: boolean;
  mode: DetectorMode;
}

const DRY: Detector = { wet: false, mode: DetectorMode.WORKING };

export class TrayHealth {
  readonly withoutDetectors = new Set<Observer>();
  portsDown = 0;
  readonly #heat = new Map<string, Heat>();
  readonly #detectors = new Map<string, Detector>();

  heatOf({ id }: Thermometer): Heat {
    return this.#heat.get(id) ?? Heat.NORMAL;
  }

  setHeat(id: string, heat: Heat): void {
    if (heat === Heat.NORMAL) this.#heat.delete(id);
    else this.#heat.set(id, heat);
  }

  /** It wavers by up to a degree, so that no two readings in a row need be the same. */
  degrees(thermometer: Thermometer, now: number): number {
    const { normal, caution, critical, fatal } = thermometer;
    const levels: Partial<Record<Heat, number>> = {
      [Heat.WARNING]: caution + 2,
      [Heat.CRITICAL]: critical + 2,
      [Heat.FATAL]: fatal + 2,
      [Heat.OUT_OF_RANGE]: 255,
    };
    return (levels[this.heatOf(thermometer)] ?? normal) + (Math.floor(now / 100) % 8) / 8;
  }

  detector(observer: Observer, name: string): Detector {
    return this.#detectors.get(`${observer} ${name}`) ?? DRY;
  }

  setDetector(observer: Observer, name: string, detector: Detector): void {
    this.#detectors.set(`${observer} ${name}`, detector);
  }

  state(): HealthState {
    const detectors = OBSERVERS.flatMap((seenBy) =>
      DETECTORS.map((name) => ({ name, seenBy, ...this.detector(seenBy, name) })),
    );
    return {
      heat: Object.fromEntries(this.#heat),
      detectors: detectors.filter(({ wet, mode }) => wet || mode !== DetectorMode.WORKING),
      withoutDetectors: [...this.withoutDetectors],
      portsDown: this.portsDown,
    };
  }
}
