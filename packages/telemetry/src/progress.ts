// The loops of this process say when they have made progress, so that a probe can name those that have stopped.

export interface Progress {
  made(): void;
  end(): void;
}

const loops = new Set<{ name: string; dueAt: number }>();

/** The loop counts as stalled whenever it has made no progress for `limitMs`. */
export function watchProgress(name: string, limitMs: number): Progress {
  const loop = { name, dueAt: performance.now() + limitMs };
  loops.add(loop);
  return {
    made(): void {
      loop.dueAt = performance.now() + limitMs;
    },
    end: () => void loops.delete(loop),
  };
}

export function stalledLoops(now: number = performance.now()): string[] {
  return [...loops].filter(({ dueAt }) => now > dueAt).map(({ name }) => name);
}
