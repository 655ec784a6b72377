// An identity provider with a private CA. It has an address of its own, so that to a browser it is another site.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:https";
import { join } from "node:path";
import Provider from "oidc-provider";
import { afterAll } from "vitest";
import { newAuthority, newIdentity } from "../certificates/certificates.fixture.ts";

const HOST = "127.0.0.2";
export const CLIENT_SECRET = "the client's secret + its %-signs";
/** The library's own login page loads a font from the internet. */
const LOGIN_PAGE = `<!doctype html><title>Provider</title>
  <form><input name="account" aria-label="Account"><button>Continue</button><button name="deny">Deny</button></form>`;

export async function startProvider(dir: string, consoleUrl: string) {
  const ca = await newAuthority();
  const files = { ca_file: join(dir, "provider-ca.crt"), client_secret_file: join(dir, "client-secret") };
  await writeFile(files.ca_file, ca.cert);
  await writeFile(files.client_secret_file, `${CLIENT_SECRET}\n`);
  const server = createServer(await newIdentity(ca, { name: "provider", hosts: [HOST] }));
  await once(server.listen(0, HOST), "listening");
  const { port } = server.address();
  const issuer = `https://${HOST}:${port}`;
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  /** The claims of each account besides its address, which is its name at example.com. */
  const accounts = new Map<string, object>();

  /** Takes the place of the provider so far. By default groups are only in userinfo, as the standard has it. */
  function configure({
    secret = CLIENT_SECRET,
    inIdToken = false,
    takesPushed = true,
    authMethod = "client_secret_post",
  } = {}) {
    const provider = new Provider(issuer, {
      clients: [
        {
          client_id: "signalbox",
          client_secret: secret,
          redirect_uris: [`${consoleUrl}/sso/callback`],
          token_endpoint_auth_method: authMethod,
        },
      ],
      clientAuthMethods: [authMethod],
      jwks: { keys: [key] },
      cookies: { keys: ["a key for tests"] },
      pkce: { required: () => true },
      claims: { email: ["email", "email_verified"], profile: ["groups"] },
      conformIdTokenClaims: !inIdToken,
      features: {
        devInteractions: { enabled: false },
        userinfo: { enabled: !inIdToken },
        pushedAuthorizationRequests: { enabled: takesPushed },
      },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      renderError: (context, { error }) => void Object.assign(context, { body: error }),
      findAccount: (_context, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: `${sub}@example.com`, ...accounts.get(sub) }),
      }),
    });
    const answer = provider.callback();
    server.removeAllListeners("request").on("request", async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, issuer);
      if (!pathname.startsWith("/interaction/")) return answer(request, response);
      if (searchParams.has("deny"))
        return provider.interactionFinished(request, response, {
          error: "access_denied",
          error_description: "no consent",
        });
      const accountId = searchParams.get("account");
      if (!accountId) return response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
      const grant = new provider.Grant({ accountId, clientId: "signalbox" });
      grant.addOIDCScope("openid profile email");
      const consent = { grantId: await grant.save() };
      return provider.interactionFinished(request, response, { login: { accountId }, consent });
    });
  }
  configure();

  async function stop() {
    server.close().closeAllConnections();
    await once(server, "close");
  }
  afterAll(stop);
  return {
    issuer,
    accounts,
    configure,
    stop,
    start: async () => void (await once(server.listen(port, HOST), "listening")),
    /** For `[signalbox.console.oidc]`. */
    settings: {
      ...files,
      issuer,
      client_id: "signalbox",
      public_url: consoleUrl,
      roles: { staff: "viewer", network: "operator", "network/leads": "admin" },
    },
  };
}
