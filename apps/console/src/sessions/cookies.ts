// The console's cookies. Each holds JSON, signed with the session key, so any replica can read what another wrote.
import { sign, unsign } from "@fastify/cookie";
import type { FastifyReply } from "fastify";
import { cookieNameOf, type Logins } from "../logins.ts";

export interface Cookies<Value> {
  /** Without a `value` if another key signed it, or it was changed. Oldest first. */
  read(reply: FastifyReply, file: Logins): { id: string; value?: Value }[];
  set(reply: FastifyReply, file: Logins, id: string, value: Value, keepMs: number): void;
  clear(reply: FastifyReply, file: Logins, id: string): void;
}

/** A browser may hold several of one kind, which their ids tell apart. None can pass for one of another kind. */
export function cookiesOf<Value>(kind: string, path = "/"): Cookies<Value> {
  const prefix = (file: Logins): string => `${cookieNameOf(file)}-${kind}`;
  const secret = ({ session_key }: Logins): string => `${session_key}.${kind}`;
  return {
    read: ({ request }, file) =>
      Object.entries(request.cookies).flatMap(([name, text = ""]) => {
        if (!name.startsWith(prefix(file))) return [];
        const { value } = unsign(text, secret(file));
        const id = name.slice(prefix(file).length);
        return { id, value: value ? JSON.parse(Buffer.from(value, "base64url").toString()) : undefined };
      }),
    set(reply, file, id, value, keepMs) {
      const { headers, protocol } = reply.request;
      reply.setCookie(prefix(file) + id, sign(Buffer.from(JSON.stringify(value)).toString("base64url"), secret(file)), {
        path,
        httpOnly: true,
        sameSite: "strict",
        // The origin says whether the browser uses TLS, even behind a proxy that ends it.
        secure: headers.origin?.startsWith("https:") ?? protocol === "https",
        maxAge: Math.ceil(keepMs / 1000),
      });
    },
    clear: (reply, file, id) => void reply.clearCookie(prefix(file) + id, { path }),
  };
}
