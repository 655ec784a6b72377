import type { Bus, Vault } from "@signalbox/bus";
import type { Settings } from "@signalbox/service/settings";
import type { Database } from "@signalbox/store";
import type { Logger } from "pino";
import type { Hardware } from "./hardware.ts";

/** What every group of API handlers is given. */
export interface ApiContext {
  settings: Settings;
  db: Database;
  bus: Bus;
  vault: Vault;
  log: Logger;
  hardware: Hardware;
}
