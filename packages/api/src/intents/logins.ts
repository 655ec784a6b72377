import type { Login } from "@signalbox/proto/internal";
import { readLoginPart, readPlain } from "../fields.ts";
import { invalid } from "../refusals.ts";

/** A login that comes with a direct request. One with neither part counts as absent, as NICo's clients send it. */
export function readLogin(field: string, login: Partial<Login> | undefined): Login | undefined {
  if (!login?.username && !login?.password) return undefined;
  if (!login.username || !login.password) throw invalid(field, "needs both a user name and a password");
  return {
    username: readPlain(`${field}.username`, readLoginPart(`${field}.username`, login.username)),
    password: readLoginPart(`${field}.password`, login.password),
  };
}
