// Where each setting lives in NVUE's tree. A setting that the spec leaves out is neither read nor written.
import type { Difference } from "@signalbox/model";
import { asTree } from "@signalbox/nvue";
import type { SpecOf } from "@signalbox/resources";
import type { Edit, Trees } from "../../nvue/revisions.ts";

export type Spec = SpecOf<"NvosSettings">;
export type Setting = keyof Spec;

const LOCATIONS: Record<Setting, [path: string, key: string]> = {
  hostname: ["/system", "hostname"],
  ntp_servers: ["/system/ntp", "server"],
  dns_servers: ["/system/dns", "server"],
  syslog_servers: ["/system/syslog", "server"],
  login_banner: ["/system/message", "pre-login"],
};

const managed = (spec: Spec): Setting[] => (Object.keys(LOCATIONS) as Setting[]).filter((setting) => setting in spec);

export function pathsOf(spec: Spec): string[] {
  return managed(spec).map((setting) => LOCATIONS[setting][0]);
}

export function keysOf(spec: Spec): string[] {
  return managed(spec).map((setting) => LOCATIONS[setting][1]);
}

/** A server that stays keeps the options that the spec does not name. NVUE cannot remove and add members in one request. */
export function editsFor(spec: Spec, setting: Setting, trees: Trees): Edit[] {
  const [path, key] = LOCATIONS[setting];
  const [wanted, found] = [spec[setting], trees[path]?.[key]];
  if (!Array.isArray(wanted)) return wanted === found ? [] : [{ path, body: { [key]: wanted } }];
  const members = asTree(found);
  const servers = wanted.map((server) => (typeof server === "string" ? { host: server } : server));
  const removed = Object.keys(members).filter((member) => !servers.some(({ host }) => host === member));
  // A port may be read back as text.
  const holds = (host: string, options: object): boolean =>
    Object.hasOwn(members, host) &&
    Object.entries(options).every(([name, value]) => String(asTree(members[host])[name]) === String(value));
  return [
    removed.map((host) => [host, null]),
    servers.flatMap(({ host, ...options }) => (holds(host, options) ? [] : [[host, options]])),
  ]
    .filter((entries) => entries.length > 0)
    .map((entries) => ({ path, body: { [key]: Object.fromEntries(entries) } }));
}

export function differing(spec: Spec, trees: Trees): Setting[] {
  return managed(spec).filter((setting) => editsFor(spec, setting, trees).length > 0);
}

/** What a switch says is not bounded as a spec is. */
const MAX_FOUND = 8192;

/** The servers as a spec would have them, with those options that this spec names. */
function serversOf(found: unknown, wanted: (string | { host: string })[]): unknown[] {
  const members = asTree(found);
  return Object.keys(members)
    .sort()
    .map((host) => {
      const own = wanted.find((server) => typeof server !== "string" && server.host === host);
      if (!own) return host;
      return { ...Object.fromEntries(Object.keys(own).map((name) => [name, asTree(members[host])[name]])), host };
    });
}

export function difference(spec: Spec, setting: Setting, trees: Trees): Difference {
  const [path, key] = LOCATIONS[setting];
  const [wanted, found] = [spec[setting], trees[path]?.[key]];
  const json = JSON.stringify(Array.isArray(wanted) ? serversOf(found, wanted) : (found ?? undefined)) ?? "";
  const beforeJson = json.length > MAX_FOUND ? JSON.stringify(`${json.slice(0, MAX_FOUND)}…`) : json;
  return { path: `spec.${setting}`, beforeJson, afterJson: JSON.stringify(wanted) };
}
