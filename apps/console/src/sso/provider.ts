// The console as a client of the identity provider. Each step reads the secret and the provider's metadata afresh.
// Logins are rare, and so a new secret needs no restart, and nobody is sent off to a provider that is down.
import { readFile } from "node:fs/promises";
import { type WatchedTls, watchTls } from "@signalbox/certificates";
import { errorMessage } from "@signalbox/model";
import type { OidcSettings } from "@signalbox/service/settings";
import * as oidc from "openid-client";
import { Agent, fetch } from "undici";
import { areEnough, type Claims } from "./claims.ts";
import { failureOf, ProviderFailure } from "./failure.ts";

export const CALLBACK_PATH = "/sso/callback";
const TIMEOUT_S = 10;
const MAX_ANSWER_BYTES = 2 ** 20;

/** What ties the provider's answer to the browser that asked for it. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

export interface Provider extends Disposable {
  /** Where to send the browser. */
  begin(): Promise<{ url: string; challenge: Challenge }>;
  /** `query` is that of the address to which the provider sent the browser back. */
  finish(query: string, challenge: Challenge): Promise<Claims>;
  /** Finds what can be found without a person. */
  probe(): Promise<void>;
}

async function readClientSecret(path: string | undefined): Promise<string> {
  const unusable = (why: string): never => {
    throw new ProviderFailure("client", `The console has no client secret: client_secret_file ${why}.`);
  };
  if (!path) return unusable("is not set");
  const text = await readFile(path, "utf8").catch(({ code }) => unusable(`cannot be read (${code})`));
  return text.trim() || unusable("is empty");
}

/** Providers disagree on how a secret is escaped in a header, so it goes in the body wherever that is offered. */
function authenticateWith(secret: string): oidc.ClientAuth {
  return (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** Every failure is a `ProviderFailure`. */
export function openProvider(settings: OidcSettings): Provider {
  const issuer = new URL(settings.issuer);
  const redirectUri = new URL(CALLBACK_PATH, settings.public_url).href;
  let tls: WatchedTls | undefined;

  /** The CA is loaded at its first use, so that a bad one does not keep local logins out. */
  function trustedCa(): Buffer | undefined {
    try {
      tls ??= watchTls("oidc", { ca: settings.ca_file });
      return tls.pem.ca;
    } catch (error) {
      throw new ProviderFailure("misconfigured", `The console cannot read ca_file: ${errorMessage(error)}.`);
    }
  }

  async function ask<Answer>(step: (config: oidc.Configuration) => Promise<Answer>): Promise<Answer> {
    const secret = await readClientSecret(settings.client_secret_file);
    const dispatcher = new Agent({ connect: { ca: trustedCa() }, maxResponseSize: MAX_ANSWER_BYTES });
    const send: oidc.CustomFetch = (url, options) =>
      fetch(url, { ...options, dispatcher } as never).catch((error: unknown) => {
        // What follows a semicolon is Node's advice about its own flags, where `ca_file` is the cure.
        const cause = options.signal?.aborted ? `no answer in ${TIMEOUT_S} s` : errorMessage(error).split(";")[0];
        const message = `The console cannot reach the identity provider at ${new URL(url).host}: ${cause}.`;
        throw new ProviderFailure("unreachable", message);
      }) as Promise<never>;
    try {
      // The settings allow plain HTTP only on loopback.
      const execute = [
        oidc.enableNonRepudiationChecks,
        ...(issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : []),
      ];
      const options = { execute, timeout: TIMEOUT_S, [oidc.customFetch]: send };
      return await step(await oidc.discovery(issuer, settings.client_id, undefined, authenticateWith(secret), options));
    } catch (error) {
      throw failureOf(error, settings.issuer, [secret]);
    } finally {
      await dispatcher.destroy();
    }
  }

  const begin: Provider["begin"] = () =>
    ask(async (config) => {
      const challenge = {
        state: oidc.randomState(),
        nonce: oidc.randomNonce(),
        verifier: oidc.randomPKCECodeVerifier(),
      };
      const request = {
        redirect_uri: redirectUri,
        scope: [...new Set(["openid", ...settings.scopes])].join(" "),
        state: challenge.state,
        nonce: challenge.nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(challenge.verifier),
        code_challenge_method: "S256",
      };
      // A provider never sends the browser back for a wrong client id or redirect URI. A pushed request (RFC 9126) has
      // it say so to the console first.
      const canPush = config.serverMetadata().pushed_authorization_request_endpoint;
      const url = await (canPush ? oidc.buildAuthorizationUrlWithPAR : oidc.buildAuthorizationUrl)(config, request);
      return { url: url.href, challenge };
    });

  return {
    begin,
    finish: (query, { state, nonce, verifier }) =>
      ask(async (config) => {
        const callback = Object.assign(new URL(redirectUri), { search: query });
        const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
        const tokens = await oidc.authorizationCodeGrant(config, callback, checks);
        // With an expected nonce, the library has refused an answer without an ID token.
        const claims = tokens.claims() as oidc.IDToken;
        if (areEnough(claims, settings) || !config.serverMetadata().userinfo_endpoint) return claims;
        return { ...(await oidc.fetchUserInfo(config, tokens.access_token, claims.sub)), ...claims };
      }),
    async probe() {
      const { challenge } = await begin();
      // A provider checks the client before the code, so its refusal of a made-up code shows that it accepts the secret.
      const grant = { code: challenge.nonce, code_verifier: challenge.verifier, redirect_uri: redirectUri };
      await ask((config) => oidc.genericGrantRequest(config, "authorization_code", grant)).catch(
        (failure: ProviderFailure) => {
          if (failure.kind === "client" || failure.kind === "unreachable") throw failure;
        },
      );
    },
    [Symbol.dispose]: () => tls?.[Symbol.dispose](),
  };
}
