// The name by which RMS verifies a switch's certificate, from the site's template.

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;

/** A last label of digits is a mistyped address, such as 10.0.0.256. */
export function isHostName(name: string): boolean {
  return name.length <= 253 && name.split(".").every((label) => LABEL.test(label)) && !/(^|\.)\d+$/.test(name);
}

export type HostNameParts = Record<"name" | "rack" | "serial" | "ip", string>;

/** The parts are users' text, so the result need not be a host name. */
export function fillHostName(template: string, parts: HostNameParts): string {
  const values = { ...parts, ip: parts.ip.replace(/[.:]/g, "-") };
  return template.replace(/\{(name|rack|serial|ip)}/g, (_, key: keyof HostNameParts) => values[key]).toLowerCase();
}
