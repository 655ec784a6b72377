import { print, printJson } from "../kit/output.ts";
import { readSecret } from "../kit/prompt.ts";
import type { Run } from "../kit/session.ts";

export const storeSitePassword: Run<{ fromFile?: string }> = async ({ options, api }) => {
  const { nvosLogins } = await api();
  const stored = await nvosLogins.setSiteNvosPassword({
    password: await readSecret("site-wide NVOS password", options.fromFile),
  });
  if (options.json) printJson(stored);
  else print("The site-wide NVOS password is stored. Fresh trays get it from now on.");
};

export const storeLogin: Run<{ fromFile?: string; username?: string }> = async ({
  options,
  args: [name = ""],
  api,
}) => {
  const { nvosLogins } = await api();
  const password = await readSecret(`NVOS password of ${name}`, options.fromFile);
  const stored = await nvosLogins.setNvosLogin({ switch: name, username: options.username ?? "", password });
  if (options.json) printJson(stored);
  else print(`The NVOS login of ${name} is stored.`);
};
