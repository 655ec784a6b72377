import type { PasswordFamily } from "@signalbox/model";
import { details, print, printJson } from "../kit/output.ts";
import type { Run } from "../kit/session.ts";

export function showLogin(family: PasswordFamily): Run<unknown> {
  return async ({ options, args: [name = ""], api }) => {
    const { nvosLogins, rotation } = await api();
    const login = await (family === "nvos" ? nvosLogins.getNvosLogin : rotation.getBmcLogin)({ switch: name });
    const { username, password, unconfirmedPassword } = login;
    if (options.json) printJson(login);
    else print(details({ User: username, Password: password, "New, and not seen to work": unconfirmedPassword }));
  };
}
