// What went wrong between the console and the identity provider, in words for the login page and `signalbox check`.
import { errorMessage, foreignText } from "@signalbox/model";
import { AuthorizationResponseError, ResponseBodyError, WWWAuthenticateChallengeError } from "openid-client";
import { Response } from "undici";
import { Refusal } from "../refusal.ts";

export type FailureKind = "unreachable" | "misconfigured" | "client" | "denied" | "spent";

export class ProviderFailure extends Refusal {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(kind === "denied" || kind === "spent" ? 403 : 502, message);
    this.kind = kind;
  }
}

function causesOf(error: unknown): unknown[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [error];
}

/** The error that the provider itself gave, wherever in its answer it put that. */
function oauthErrorOf(error: unknown): { error?: string; error_description?: string } {
  if (error instanceof AuthorizationResponseError || error instanceof ResponseBodyError) return error;
  return error instanceof WWWAuthenticateChallengeError ? (error.cause[0]?.parameters ?? {}) : {};
}

/** `secrets` are left out of whatever the provider says. */
export function failureOf(error: unknown, issuer: string, secrets: string[]): ProviderFailure {
  const causes = causesOf(error);
  const known = causes.find((cause) => cause instanceof ProviderFailure);
  if (known) return known;
  const provider = `The identity provider at ${new URL(issuer).host}`;

  const { error: code, error_description: description } = oauthErrorOf(error);
  const said = foreignText([code, description].filter(Boolean).join(": "), secrets);
  if (code === "access_denied")
    return new ProviderFailure("denied", `The login was cancelled or denied at the identity provider (${said}).`);
  if (code === "invalid_grant")
    return new ProviderFailure("spent", `This login has expired or was already used (${said}). Log in again.`);
  if (code === "invalid_client" || code === "unauthorized_client")
    return new ProviderFailure("client", `${provider} refuses the console's client id or secret (${said}).`);
  if (code) return new ProviderFailure("misconfigured", `${provider} refuses the console's request (${said}).`);

  const root = causes.at(-1);
  if (root instanceof Response) {
    const asked = root.url.split("?")[0];
    const answer = `${root.status} and ${foreignText(root.headers.get("content-type") ?? "no content")}`;
    const kind = root.status >= 500 ? "unreachable" : "misconfigured";
    return new ProviderFailure(kind, `${provider} answers ${asked} with ${answer}, which is not OpenID Connect.`);
  }
  const { attribute, body } = Object(root) as { attribute?: string; body?: { issuer?: string } };
  if (attribute === "issuer") {
    const own = foreignText(String(body?.issuer));
    return new ProviderFailure("misconfigured", `${provider} calls itself ${own}, but the issuer is set to ${issuer}.`);
  }
  // The parser's own message would quote the answer, which may hold a token.
  const cause = root instanceof SyntaxError ? "it is not JSON" : foreignText(errorMessage(error), secrets);
  return new ProviderFailure("misconfigured", `${provider} gave an answer that cannot be accepted: ${cause}.`);
}
