// What the server and the page say to each other, apart from the API's own messages.
import type { Phase } from "@signalbox/model";
import type { Login } from "./logins.ts";

export type Person = Pick<Login, "name" | "role">;

/** The answer of /api/session. */
export interface SessionState {
  person?: Person;
  /** Why the browser's session has ended. */
  ended?: string;
  /** Why the API has not yet recorded a logout from this browser. */
  unrecordedLogout?: string;
  hasLogins: boolean;
  /** The host of the identity provider, if there is single sign-on. */
  provider?: string;
}

/** A switch's phase, unless it is absent, off or out of service. */
export type Status = Phase | "Missing" | "Maintenance" | "Paused" | "Off" | "Retired";

/** Why a person is needed. */
export interface Trouble {
  /** Objects with the same key are shown together. It is made from the cause, the code, the step and the next action. */
  key: string;
  /** A heading that fits every object with this key. */
  title: string;
  /** This and the advice are the object's own. */
  summary: string;
  advice: string;
  since?: string;
  resumable: boolean;
  /** It is listed before all others. */
  isLeak?: boolean;
}

export interface SwitchRow {
  /** For a switch that has not appeared, its BMC MAC. */
  id: string;
  name: string;
  rack: string;
  slot?: number;
  primary?: boolean;
  serial: string;
  macs: string[];
  ips: string[];
  /** As key=value. */
  labels: string[];
  state: string;
  since?: string;
  status: Status;
  /** As its BMC last gave it. */
  power?: string;
  trouble?: Trouble;
}

export interface RackRow {
  id: string;
  name: string;
  labels: string[];
  state: string;
  paused?: boolean;
  since?: string;
  trouble?: Trouble;
}

export interface Changes<Row> {
  rows: Row[];
  removed: string[];
}

export interface SiteFacts {
  name: string;
  backend: string;
  openOperations: number;
  /** Dependencies that fail, and controllers that have stopped. */
  problems: { summary: string; advice: string }[];
}

/** One event of /api/live. */
export interface LiveUpdate {
  /** The first of a connection's updates with rows has them all. Absent until the site has been read. */
  changes?: { whole: boolean; switches: Changes<SwitchRow>; racks: Changes<RackRow> };
  site?: SiteFacts;
  /** Why the rows may be out of date. */
  problem?: string;
  /** The server's clock, against which ages are shown. */
  now: number;
}
