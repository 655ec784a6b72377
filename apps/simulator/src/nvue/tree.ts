// NVOS's configuration as a tree: the part of its schema that is simulated, and how requests change it.
import { isIP } from "node:net";
import { isDeepStrictEqual } from "node:util";

export interface Tree {
  [key: string]: Tree | string | number | null;
}

type Leaf = (value: unknown) => boolean;
/** `members` judges the names in a collection, and `each` what is under one. */
type Schema = Leaf | { members: (name: string) => boolean; each: Schema } | { keys: Record<string, Schema> };

const isText: Leaf = (value) => typeof value === "string";
const isProtocol: Leaf = (value) => value === "tcp" || value === "udp";
const isName = (value: unknown): boolean => typeof value === "string" && /^[a-z\d][a-z\d.-]{0,252}$/i.test(value);
const isHost = (name: string): boolean => isIP(name) > 0 || isName(name);

const SCHEMA: Schema = {
  keys: {
    system: {
      keys: {
        hostname: isName,
        timezone: isText,
        message: { keys: { "pre-login": isText, "post-login": isText, "post-logout": isText } },
        ntp: {
          keys: {
            state: isText,
            vrf: isText,
            server: { members: isHost, each: { keys: { version: Number.isInteger } } },
          },
        },
        dns: { keys: { server: { members: (name) => isIP(name) > 0, each: { keys: {} } } } },
        syslog: {
          keys: {
            trap: isText,
            server: { members: isHost, each: { keys: { port: Number.isInteger, protocol: isProtocol } } },
          },
        },
      },
    },
  },
};

export const DEFAULTS: Tree = {
  system: {
    hostname: "nvos",
    message: { "pre-login": "NVOS switch" },
    ntp: { state: "enabled", server: {} },
    dns: { server: {} },
    syslog: { trap: "notice", server: {} },
  },
};

/** What only a read of the live system shows. */
export const OPERATIONAL: Tree = { system: { uptime: "0:42:00", ntp: { status: "unsynchronized" } } };

export function isTree(value: unknown): value is Tree {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Says why a patch of the root is refused, or returns undefined if it is accepted. */
export function whyRefused(patch: unknown, schema: Schema = SCHEMA, at = ""): string | undefined {
  if (patch === null && at) return undefined;
  if (typeof schema === "function") return schema(patch) ? undefined : `${JSON.stringify(patch)} is not valid at ${at}`;
  if (!isTree(patch)) return `${at || "/"} takes an object`;
  const values = Object.values(patch);
  if ("members" in schema && values.includes(null) && values.some((value) => value !== null))
    return `${at} cannot be set and unset in one request`;
  for (const [key, value] of Object.entries(patch)) {
    const below =
      "keys" in schema ? Object.hasOwn(schema.keys, key) && schema.keys[key] : schema.members(key) && schema.each;
    const problem = below ? whyRefused(value, below, `${at}/${key}`) : `'${key}' is not allowed at ${at || "/"}`;
    if (problem) return problem;
  }
  return undefined;
}

/** Returns the patched tree, and changes neither argument. */
export function merged(base: Tree, patch: Tree): Tree {
  const result = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    const old = result[key];
    if (value === null) delete result[key];
    else result[key] = isTree(value) ? merged(isTree(old) ? old : {}, value) : value;
  }
  return result;
}

/** The patch that leads from one tree to the other. */
export function difference(from: Tree, to: Tree): Tree {
  const patch: Tree = {};
  for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
    const [old, value = null] = [from[key], to[key]];
    if (!isDeepStrictEqual(old, value)) patch[key] = isTree(old) && isTree(value) ? difference(old, value) : value;
  }
  return patch;
}

export function subtree(tree: Tree, path: string[]): unknown {
  return path.reduce<unknown>((at, key) => (isTree(at) ? at[key] : undefined), tree) ?? {};
}

/** The patch of the root that puts this value at the path. */
export function rooted(path: string[], value: unknown): unknown {
  return path.reduceRight((below, key) => ({ [key]: below }), value);
}
