// What each backend can do. Code asks here and never compares a backend's name, so that a new backend is given every
// feature whose actions it declares.
import { ACTIONS } from "./actions.ts";
import type { ActionKind } from "./call.ts";

interface Declaration {
  /** For messages. */
  title: string;
  actions: readonly ActionKind[];
}

export const BACKENDS = {
  rms: {
    title: "RMS",
    actions: [
      "power",
      "certificate",
      "disable-mtls",
      "firmware",
      "image",
      "password",
      "first-password",
      "new-password",
      "factory-reset",
      "rack-certificate",
      "fabric",
    ],
  },
  nsm: { title: "NSM", actions: ["power", "bundle"] },
  mock: { title: "the mock backend", actions: ["power", "certificate", "bundle"] },
} satisfies Record<string, Declaration>;

export type BackendName = keyof typeof BACKENDS;

export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[];

const NO_BACKEND = "the site has no component manager";

/** Such as "NSM cannot install certificates". */
export function inability(backend: BackendName, kind: ActionKind): string {
  return `${BACKENDS[backend].title} cannot ${ACTIONS[kind].verb}`;
}

/** Why the site's backend can never do that, or undefined when it can. A site may have no backend. */
export function cannot(backend: BackendName | undefined, kind: ActionKind): string | undefined {
  if (backend === undefined) return NO_BACKEND;
  const { actions }: Declaration = BACKENDS[backend];
  return actions.includes(kind) ? undefined : inability(backend, kind);
}

const CYCLE_ACTIONS: readonly ActionKind[] = ["firmware", "image", "password", "rack-certificate", "fabric"];

/** A backend gets a rack's work only if it can do every action of a cycle (X25). */
export function whyNoRackWork(backend: BackendName | undefined): string | undefined {
  if (backend === undefined) return NO_BACKEND;
  return CYCLE_ACTIONS.some((kind) => cannot(backend, kind)) ? `the ${backend} backend does not support it` : undefined;
}
