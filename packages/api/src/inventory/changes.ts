// What a declaration changes, given what is stored. No I/O.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Adoption, bmcLoginPath, importedLoginPath, nvosLoginPath } from "@signalbox/model";
import type { InventoryChange } from "@signalbox/proto/api";
import type { Login } from "@signalbox/proto/internal";
import type { ExpectedSwitchRecord } from "@signalbox/store";
import { invalid } from "../refusals.ts";
import type { ExpectedRackRecord } from "../storage/inventory.ts";
import type { Logins, RackDeclaration, SwitchDeclaration } from "./declarations.ts";
import { type WithOrigin, withOrigin } from "./entries.ts";
import { requirePlainText } from "./plain-text.ts";

export type StoredSwitch = ExpectedSwitchRecord & Logins;

export interface LoginChange {
  /** A fresh one. */
  path: string;
  login: Login;
  /** The expected login that this one replaces. */
  previous?: Login;
  managedPath: string;
}

export interface Change<Record> {
  record: Record;
  summary: InventoryChange;
}

/** Each field by the name that callers know it by. */
type Fields<Subject> = [name: string, valueIn: (subject: Subject) => unknown][];

const COMMON_FIELDS: Fields<ExpectedRackRecord | StoredSwitch> = [
  ["metadata.name", ({ name }) => name],
  ["metadata.description", ({ description }) => description],
  ["metadata.labels", ({ labels }) => labels],
  ["adoption", ({ adoption }) => adoption],
];

const RACK_FIELDS: Fields<ExpectedRackRecord> = [
  ["rack_profile_id", ({ rackProfileId }) => rackProfileId],
  ...COMMON_FIELDS,
];

const SWITCH_FIELDS: Fields<StoredSwitch> = [
  ["expected_switch_id", ({ id }) => id],
  ["bmc_username", ({ bmcLogin }) => bmcLogin?.username],
  ["bmc_password", ({ bmcLogin }) => bmcLogin?.password],
  ["switch_serial_number", ({ serialNumber }) => serialNumber],
  ["nvos_username", ({ nvosLogin }) => nvosLogin?.username],
  ["nvos_password", ({ nvosLogin }) => nvosLogin?.password],
  ["nvos_interfaces", ({ nvosMacs }) => nvosMacs],
  ["rack_id", ({ rackId }) => rackId],
  ["bmc_ip_address", ({ bmcIp }) => bmcIp],
  ["nvos_ip_address", ({ nvosIp }) => nvosIp],
  ["bmc_retain_credentials", ({ bmcRetainCredentials }) => bmcRetainCredentials],
  ...COMMON_FIELDS,
];

function summarise<Subject>(key: string, fields: Fields<Subject>, after: Subject, before?: Subject): InventoryChange {
  if (!before) return { key, kind: "CHANGE_KIND_ADDED", fields: [] };
  const changed = fields.filter(([, valueIn]) => !isDeepStrictEqual(valueIn(before), valueIn(after)));
  const kind = changed.length > 0 ? "CHANGE_KIND_UPDATED" : "CHANGE_KIND_UNCHANGED";
  return { key, kind, fields: changed.map(([name]) => name) };
}

export function isSameLogin(a: Login | undefined, b: Login | undefined): boolean {
  return a?.username === b?.username && a?.password === b?.password;
}

/** Adopting again keeps the time of the first request, and whatever else the new one does not give. */
function adoptionAfter(given: Adoption | null | undefined, stored: Adoption | null = null): Adoption | null {
  if (given === undefined) return stored;
  return given && stored ? { ...stored, ...given, requestedAt: stored.requestedAt } : given;
}

export function rackChange(
  entry: WithOrigin<RackDeclaration>,
  stored?: ExpectedRackRecord,
): Change<ExpectedRackRecord> {
  requirePlainText(entry, stored);
  const { origin: _, rackProfileId = stored?.rackProfileId, ...declared } = entry;
  if (rackProfileId === undefined) {
    throw withOrigin(
      entry,
      invalid("rack_profile_id", "is required for a new rack; name one of the site's [rack_profiles]"),
    );
  }
  const record = { ...declared, rackProfileId, adoption: adoptionAfter(entry.adoption, stored?.adoption) };
  return { record, summary: summarise(record.rackId, RACK_FIELDS, record, stored) };
}

export function switchChange(
  entry: WithOrigin<SwitchDeclaration>,
  stored?: StoredSwitch,
): Change<ExpectedSwitchRecord> & { logins: LoginChange[] } {
  requirePlainText(entry, stored);
  const { origin: _origin, portsField: _field, bmcLogin, nvosLogin, ...declared } = entry;
  const { bmcMac, id = stored?.id ?? randomUUID(), bmcRetainCredentials = stored?.bmcRetainCredentials } = declared;

  const logins: LoginChange[] = [];
  const pathOf = (kind: keyof Logins, login: Login, managedPath: string): string => {
    const previous = stored?.[kind];
    const storedPath = stored?.[`${kind}Path`];
    if (storedPath && isSameLogin(previous, login)) return storedPath;
    const path = importedLoginPath(kind === "bmcLogin" ? "bmc" : "nvos", bmcMac, randomUUID());
    logins.push({ path, login, previous, managedPath });
    return path;
  };
  const record = {
    ...declared,
    id,
    bmcRetainCredentials: bmcRetainCredentials ?? null,
    adoption: adoptionAfter(entry.adoption, stored?.adoption),
    bmcLoginPath: pathOf("bmcLogin", bmcLogin, bmcLoginPath(bmcMac)),
    nvosLoginPath: nvosLogin ? pathOf("nvosLogin", nvosLogin, nvosLoginPath(bmcMac)) : null,
  };
  return { record, logins, summary: summarise(bmcMac, SWITCH_FIELDS, { ...record, bmcLogin, nvosLogin }, stored) };
}
