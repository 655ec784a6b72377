/** No contract gives NVOS's numbers, so these are strict. NVUE and SSH share the count. */
const THRESHOLD = 5;
const WINDOW_MS = 15 * 60_000;
const LOCKED_MS = 10 * 60_000;

/** Locks an NVOS account after refusals in a row. */
export class Lockout {
  /** How often it has ever locked. */
  count = 0;
  #refusedAt: number[] = [];
  #lockedUntil = 0;

  isLocked(now: number): boolean {
    return now < this.#lockedUntil;
  }

  /** Whether a login gets in. A locked account refuses the right password too. */
  admits(isRight: boolean, now: number): boolean {
    if (this.isLocked(now)) return false;
    this.#refusedAt = isRight ? [] : [...this.#refusedAt.filter((at) => now - at < WINDOW_MS), now];
    if (this.#refusedAt.length === THRESHOLD) {
      this.count++;
      this.#refusedAt = [];
      this.#lockedUntil = now + LOCKED_MS;
    }
    return isRight;
  }

  clear(): void {
    this.#refusedAt = [];
    this.#lockedUntil = 0;
  }
}
