export {
  DetectorMode,
  FaultKind,
  Heat,
  JobKind,
  NsmStorage,
  Observer,
  type SwitchSpec,
  type SwitchState,
} from "@signalbox/proto/simulator";
export { connectSimulator, type SimulatorClient } from "./control/client.ts";
export { BUNDLES, firmwareManifest } from "./firmware.ts";
export { type Simulator, type SimulatorOptions, startSimulator } from "./simulator.ts";
export { generateSite, inService, MAX_RACKS, type Site, SWITCHES_PER_RACK } from "./site.ts";
