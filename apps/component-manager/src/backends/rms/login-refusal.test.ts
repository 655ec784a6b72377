import { expect, test } from "vitest";
import { isLoginRefusal } from "./login-refusal.ts";

test.each([
  ["SSH auth to 10.0.0.7: rejected", true],
  ["HTTP 401", true],
  ["NVUE answered 403: Forbidden", true],
  ["status: 403.", true],
  ["code:403", true],
  ["request failed (status=401)", true],
  ["cannot connect to rack-401-switch-1.nvos.example", false],
  ["cannot connect to sw1.403.nvos.example", false],
  ["rack rack-403: timed out", false],
  ["no route to fd00:401::7", false],
  ["no route to fd00::403", false],
])("X42 %j is a refused login: %s", (reason, isRefusal) => expect(isLoginRefusal(reason)).toBe(isRefusal));
