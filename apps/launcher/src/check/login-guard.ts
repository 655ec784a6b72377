// Decides whether a login may be sent. An account gets at most one in a run, and a run stops sending a password that
// keeps being refused.
import type { PortKind } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";

/** How far refusals may outnumber the logins that worked. The second is for a file whose every row has its own. */
const MOST_REFUSALS = { ofOnePassword: 3, ofAll: 6 };

export interface Attempt {
  port: PortKind;
  address: string;
  login: Login;
  /** One word for the tray that the address is taken to lead to. A login that another refused may work on it. */
  tray: string;
}

/** `unknown`: it was sent, and the device may have counted it as a failure. */
export type LoginOutcome = "accepted" | "refused" | "unknown";

export interface Memory {
  /** Why earlier runs rule this attempt out, if they do. */
  objection(attempt: Attempt): Withheld | undefined;
  /** Counts it as failed until `end` says otherwise, or else objects. */
  begin(attempt: Attempt): Withheld | undefined;
  end(attempt: Attempt, outcome: LoginOutcome): void;
}

export type Withheld = { withheld: "refusedBefore" | "notTried"; why: string };

export type LoginGuard = <Result extends { outcome: LoginOutcome }>(
  attempt: Attempt,
  send: () => Promise<Result>,
) => Promise<Result | Withheld>;

interface Allowance {
  /** Refusals that may still happen. Each login that works adds one, so a right password soon goes at full speed. */
  left: number;
  underWay: number;
}

const accountOf = ({ address, login }: Attempt): string => JSON.stringify([address, login.username]);

export function createLoginGuard(memory: Memory): LoginGuard {
  const tried = new Set<string>();
  const allowances = new Map<string, Allowance>();
  let change = Promise.withResolvers<void>();

  function allowance(key: unknown[], left: number): Allowance {
    const name = JSON.stringify(key);
    const found = allowances.get(name) ?? { left, underWay: 0 };
    allowances.set(name, found);
    return found;
  }

  return async (attempt, send) => {
    const { port, login } = attempt;
    const objection = memory.objection(attempt);
    if (objection) return objection;
    if (tried.has(accountOf(attempt))) return { withheld: "notTried", why: "another row has the same address" };
    tried.add(accountOf(attempt));

    const own = allowance([port, login.password], MOST_REFUSALS.ofOnePassword);
    const both = [own, allowance([port], MOST_REFUSALS.ofAll)];
    while (both.some(({ left, underWay }) => underWay >= left)) {
      if (both.some(({ left }) => left === 0)) {
        const what = own.left === 0 ? "the same password" : "too many others";
        return { withheld: "notTried", why: `its login was not sent, since ${what} had failed on other trays` };
      }
      await change.promise;
    }

    const withheld = memory.begin(attempt);
    if (withheld) return withheld;
    let outcome: LoginOutcome = "unknown";
    for (const one of both) one.underWay++;
    try {
      const result = await send();
      outcome = result.outcome;
      return result;
    } finally {
      for (const one of both) {
        one.underWay--;
        one.left += outcome === "accepted" ? 1 : -1;
      }
      change.resolve();
      change = Promise.withResolvers();
      memory.end(attempt, outcome);
    }
  };
}
