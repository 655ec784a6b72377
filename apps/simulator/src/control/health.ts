import { type ChangeHealthRequest, DetectorMode, Heat, Observer } from "@signalbox/proto/simulator";
import { invalid } from "../backend.ts";
import { DETECTORS, NVLINK_PORTS, OBSERVERS, THERMOMETERS, type TrayHealth } from "../health.ts";
import { knownName } from "./validation.ts";

const SENSORS = THERMOMETERS.map(({ id }) => id);

/** With no name, trouble strikes the first one, and anything else is meant for all. */
function chosen(name: string, known: string[], field: string, isTrouble: boolean): string[] {
  if (name) return [knownName(name, known, field)];
  return isTrouble ? known.slice(0, 1) : known;
}

export function changeHealth(health: TrayHealth, request: ChangeHealthRequest): void {
  const { heat, wet, seenBy, hasDetectors, portsDown } = request;
  const mode = request.mode === DetectorMode.UNSPECIFIED ? undefined : request.mode;
  const sensors = chosen(request.sensor, SENSORS, "sensor", heat !== Heat.NORMAL);
  const detectors = chosen(request.detector, DETECTORS, "detector", wet === true);
  if (request.sensor && heat === Heat.UNSPECIFIED) throw invalid("sensor: needs a heat");
  if (request.detector && wet === undefined && !mode) throw invalid("detector: needs wet or a mode");
  if ((portsDown ?? 0) > NVLINK_PORTS) throw invalid(`ports_down: a switch has ${NVLINK_PORTS} NVLink ports`);

  if (heat !== Heat.UNSPECIFIED) for (const id of sensors) health.setHeat(id, heat);
  for (const observer of seenBy === Observer.UNSPECIFIED ? OBSERVERS : [seenBy]) {
    for (const name of detectors) {
      const was = health.detector(observer, name);
      health.setDetector(observer, name, { wet: wet ?? was.wet, mode: mode ?? was.mode });
    }
    if (hasDetectors === true) health.withoutDetectors.delete(observer);
    if (hasDetectors === false) health.withoutDetectors.add(observer);
  }
  health.portsDown = portsDown ?? health.portsDown;
}
