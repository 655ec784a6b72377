// Where each setting lives in NVUE's tree. A setting that the spec leaves out is neither read nor written.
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
