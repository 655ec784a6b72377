import type { Checked } from "@signalbox/model";
import type { OidcSettings } from "@signalbox/service/settings";
import type { ProviderFailure } from "./failure.ts";
import { CALLBACK_PATH, openProvider } from "./provider.ts";

/** For `signalbox check`. Claims and groups show only when a person logs in. */
export async function checkSingleSignOn(settings: OidcSettings): Promise<Checked> {
  using provider = openProvider(settings);
  const findings = await provider.probe().then(
    (): Checked["findings"] => [],
    ({ kind, message }: ProviderFailure): Checked["findings"] => [
      { code: kind === "unreachable" ? "providerUnreachable" : "providerMisconfigured", message },
    ],
  );
  if (Object.keys(settings.roles).length === 0)
    findings.push({ code: "settingsWarning", message: "`roles` gives no group a role, so everybody is refused." });
  return {
    summary: `${settings.issuer}, with the redirect URI ${new URL(CALLBACK_PATH, settings.public_url)}`,
    findings,
  };
}
