// The NVUE REST API, for a caller that has logged in.

import { FaultKind } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import { VERSION_ROUTES } from "../versions.ts";
import type { World } from "../world.ts";
import type { Revision } from "./config.ts";
import { HEALTH_ROUTES } from "./health.ts";
import { apply, newRevision, save } from "./revisions.ts";
import { SERVICE_ROUTES } from "./service.ts";
import { answerTechSupport } from "./tech-support.ts";
import { DEFAULTS, difference, isTree, merged, OPERATIONAL, rooted, subtree, type Tree, whyRefused } from "./tree.ts";

export interface Request {
  world: World;
  tray: Tray;
  method: string;
  /** Below /nvue_v1. */
  path: string[];
  query: URLSearchParams;
  body: unknown;
}

export type Reply = { status: number; body?: unknown } | "cut";

const TITLES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  500: "Internal Server Error",
};

export function problem(status: number, detail: string): Reply {
  return { status, body: { title: TITLES[status], detail } };
}

function shown({ state, issues }: Revision): object {
  return { state, transition: { issue: { ...issues }, progress: "" } };
}

function answerRevision({ world, tray, method, path: [, id], body }: Request): Reply {
  const strikes = (kind: FaultKind): boolean => world.faults.strike(kind, { trays: [tray] }) !== undefined;
  const { revisions } = tray.nvos;
  if (id === undefined) {
    const listed = method === "POST" ? [newRevision(world, tray)] : [...revisions.values()];
    if (method === "POST" && strikes(FaultKind.NVUE_OTHER_BUILD))
      return { status: 200, body: { "revision-id": listed[0]?.id } };
    return { status: 200, body: Object.fromEntries(listed.map((revision) => [revision.id, shown(revision)])) };
  }
  const { state, "auto-prompt": prompts } = isTree(body) ? body : ({} as Tree);
  const revision = revisions.get(id);
  if (method === "PATCH" && state === "save" && (revision || id === "applied")) {
    if (!revision && strikes(FaultKind.NVUE_OTHER_BUILD)) return problem(400, "Only a revision can be saved");
    if (!strikes(FaultKind.NVUE_SAVE_LOST)) save(tray);
    return { status: 200, body: { state: "save" } };
  }
  if (!revision) return problem(404, `Unknown revision: ${id}`);
  if (method === "GET") {
    if (strikes(FaultKind.NVUE_POLL_CUT)) return "cut";
    if (strikes(FaultKind.NVUE_POLL_ERROR)) return problem(500, "Authentication service temporarily unavailable.");
    return { status: 200, body: strikes(FaultKind.NVUE_OTHER_BUILD) ? { [id]: shown(revision) } : shown(revision) };
  }
  if (state !== "apply" || revision.state !== "pending") return problem(400, "Only a pending revision can be applied");
  apply(world, tray, revision, isTree(prompts) && prompts.ays === "ays_yes");
  return { status: 200, body: { ...shown(revision), state: "apply" } };
}

function treeAt({ nvos }: Tray, name: string): Tree | undefined {
  if (name === "operational") return merged(nvos.applied, OPERATIONAL);
  return name === "applied" || name === "startup" ? nvos[name] : nvos.revisions.get(name)?.tree;
}

function answerTree({ tray, method, path, query, body }: Request): Reply {
  const name = query.get("rev") ?? "operational";
  const tree = treeAt(tray, name);
  const base = query.has("diff") ? treeAt(tray, query.get("diff") ?? "") : {};
  if (!tree || !base) return problem(404, "Unknown revision");
  if (path.length > 0 && whyRefused(rooted(path, null))) return problem(404, "The requested item does not exist.");
  if (method === "GET") {
    const whole = query.get("filled") === "false" ? tree : merged(DEFAULTS, tree);
    return { status: 200, body: subtree(query.has("diff") ? difference(base, tree) : whole, path) };
  }

  const revision = tray.nvos.revisions.get(name);
  if (revision?.state !== "pending") return problem(400, `The revision ${name} cannot be edited`);
  if (method === "DELETE") {
    revision.tree = path.length > 0 ? merged(tree, rooted(path, null) as Tree) : {};
    return { status: 204 };
  }
  if (method !== "PATCH") return problem(405, `${method} is not allowed here`);
  const patch = rooted(path, body);
  const refusal = whyRefused(patch);
  if (refusal) return problem(400, refusal);
  revision.tree = merged(tree, patch as Tree);
  return { status: 200, body: subtree(revision.tree, path) };
}

export function answer(request: Request): Reply {
  const { method, path, tray } = request;
  if (method === "GET" && path.join("/") === "platform") {
    const { serial, nvosMac } = tray.spec;
    return { status: 200, body: { "serial-number": tray.nvosSerial ?? serial, "system-mac": nvosMac.toUpperCase() } };
  }
  const health = method === "GET" && HEALTH_ROUTES.get(path.join("/"));
  if (health) {
    // Nothing here is configured, and `interface` alone shows the configuration unless it is told otherwise.
    const rev = request.query.get("rev") ?? (path[0] === "interface" ? "applied" : "operational");
    return { status: 200, body: rev === "operational" ? health(tray, request.world.clock.now) : {} };
  }
  const versions = method === "GET" && VERSION_ROUTES.get(path.join("/"));
  if (versions) return { status: 200, body: versions(request.world, tray) };
  const service = method === "GET" && SERVICE_ROUTES.get(path.join("/"));
  if (service) {
    const body = service(tray);
    return body ? { status: 200, body } : problem(404, "The requested item does not exist.");
  }
  const support = answerTechSupport(request.world, tray, `${method} ${path.join("/")}`, request.body);
  if (support) return support;
  return path[0] === "revision" ? answerRevision(request) : answerTree(request);
}
