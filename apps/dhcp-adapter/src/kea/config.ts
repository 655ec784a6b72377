// The parts of Kea's configuration that the adapter depends on, as pure functions of what `config-get` gives.
import { isAbsolute } from "node:path";

/** Kea answers no member of the class of this name. */
const DROP = "DROP";
const PACKET_LOGGER = "kea-dhcp4.packets";
/** Below this level, Kea does not log which MAC a packet came from. */
const PACKET_LEVEL = 45;
const WRITER = "signalbox dhcp kea";

export interface ClientClass {
  name: string;
  test?: string;
  "user-context"?: { "written-by"?: string };
}

interface Logger {
  name: string;
  severity?: string;
  debuglevel?: number;
  output_options?: { output: string; pattern?: string; flush?: boolean }[];
}

export interface Dhcp4 {
  "client-classes"?: ClientClass[];
  loggers?: Logger[];
}

/** A mistake in how Kea is set up, which no retry cures. */
export class Misconfigured extends Error {}

/** The mark tells this class from a DROP class that Kea has from elsewhere, even when both drop nobody. */
export function dropClass(macs: Iterable<string>): ClientClass {
  const tests = Array.from(macs, (mac) => `pkt4.mac == 0x${mac.replaceAll(":", "").toLowerCase()}`).sort();
  return {
    name: DROP,
    "user-context": { "written-by": WRITER },
    ...(tests.length > 0 && { test: tests.join(" or ") }),
  };
}

const isOurs = (found: ClientClass): boolean => found["user-context"]?.["written-by"] === WRITER;

/** Whether a file with this text may be overwritten: it holds the adapter's class, or the empty one to start with. */
export function isClassFile(text: string): boolean {
  try {
    const found: ClientClass = JSON.parse(text);
    return found.name === DROP && (isOurs(found) || Object.keys(found).length === 1);
  } catch {
    return false;
  }
}

const dropClassOf = (config: Dhcp4): ClientClass | undefined =>
  config["client-classes"]?.find(({ name }) => name === DROP);

export function isInForce(config: Dhcp4, wanted: ClientClass): boolean {
  const found = dropClassOf(config);
  return found !== undefined && isOurs(found) && (found.test ?? "") === (wanted.test ?? "");
}

export function withClass(config: Dhcp4, wanted: ClientClass): Dhcp4 {
  return { ...config, "client-classes": config["client-classes"]?.map((one) => (one.name === DROP ? wanted : one)) };
}

export function notIncluded(classFile: string): string {
  return `Kea does not take its DROP class from ${classFile}. Put <?include "${classFile}"?> in its client-classes`;
}

/** The file to which Kea logs packets. Throws every mistake at once, so that one edit cures them all. */
export function checkSetUp(config: Dhcp4, commands: string[], classFile: string): { packetLog: string } {
  const logger = config.loggers?.find(({ name }) => name === PACKET_LOGGER);
  const level = logger?.severity === "DEBUG" ? (logger.debuglevel ?? 0) : 0;
  const file = logger?.output_options?.find(({ output }) => isAbsolute(output));
  const mistakes = [
    !commands.includes("lease4-get-page") &&
      "Kea cannot list its leases. Add libdhcp_lease_cmds.so to its hooks-libraries",
    !dropClassOf(config) && notIncluded(classFile),
    level < PACKET_LEVEL &&
      `Kea does not log whom it refuses. Give the logger ${PACKET_LOGGER} the severity DEBUG and the debuglevel ${PACKET_LEVEL}`,
    !file && `The logger ${PACKET_LOGGER} writes to no file. Give it an output with an absolute path`,
    (file?.pattern || file?.flush === false) &&
      `The output of the logger ${PACKET_LOGGER} cannot be followed. Remove its pattern and flush`,
  ].filter((mistake) => typeof mistake === "string");
  if (!file || mistakes.length > 0) throw new Misconfigured(`${mistakes.join(". ")}. Then restart Kea`);
  return { packetLog: file.output };
}
