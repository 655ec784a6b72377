// What keeps other sites out, and the page from loading anything but its own files.
import { fastifyHelmet } from "@fastify/helmet";
import type { FastifyInstance } from "fastify";
import { Refusal } from "./refusal.ts";

const SELF = ["'self'"];
const NONE = ["'none'"];

export async function addGuards(server: FastifyInstance): Promise<void> {
  await server.register(fastifyHelmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: NONE,
        scriptSrc: SELF,
        styleSrc: SELF,
        fontSrc: SELF,
        imgSrc: SELF,
        connectSrc: SELF,
        baseUri: NONE,
        formAction: NONE,
        frameAncestors: NONE,
        requireTrustedTypesFor: ["'script'"],
      },
    },
    // HSTS is left off, because it would bind every other service of the same host name to HTTPS.
    strictTransportSecurity: false,
  });

  // SameSite cookies are not enough: another port of the same host is the same site. A page of another origin can
  // send this header only after a preflight, which is never granted.
  server.addHook("onRequest", async ({ method, headers, routeOptions }, reply) => {
    if (!routeOptions.url?.startsWith("/api/")) return;
    reply.header("cache-control", "no-store");
    const isForeign = (headers["sec-fetch-site"] ?? "same-origin") !== "same-origin";
    if (isForeign || (method === "POST" && headers["x-signalbox-console"] === undefined))
      throw new Refusal(403, "Only the console's own page may ask this.");
  });
}
