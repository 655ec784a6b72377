// What a reply means. Pure.
import { BmcError, badAnswer } from "../failure.ts";
import { at, isResource, listAt, type Resource, stringAt } from "./json.ts";
import type { Reply } from "./transport.ts";

/** A BMC that is starting links to resources that it does not serve yet. */
const MAY_PASS = [404, 408, 409];
const NEVER_SERVED = [501, 505];

export const isSuccess = ({ status }: Reply): boolean => status >= 200 && status < 300;
export const isWebPage = ({ text }: Reply): boolean => typeof text === "string" && text.trimStart().startsWith("<");

export function bodyOf({ text }: Reply): Resource | undefined {
  if (typeof text !== "string") return undefined;
  try {
    const body: unknown = JSON.parse(text);
    return isResource(body) ? body : undefined;
  } catch {
    return undefined;
  }
}

function messagesOf(reply: Reply): unknown[] {
  const body = bodyOf(reply);
  const listed = [...listAt(body, "error", "@Message.ExtendedInfo"), ...listAt(body, "@Message.ExtendedInfo")];
  return [...listed, { MessageId: at(body, "error", "code"), Message: at(body, "error", "message") }];
}

/** Finds a message by the last part of its id, because the registry's version in the id varies. */
export function findMessage(reply: Reply, name: string): unknown {
  return messagesOf(reply).find((message) => stringAt(message, "MessageId")?.split(".").at(-1) === name);
}

export function wordsOf(messages: unknown[]): string {
  return [...new Set(messages.flatMap((message) => stringAt(message, "Message") ?? []))].join(" ");
}

export function isBusy({ status }: Reply): boolean {
  return status === 429 || status === 503;
}

/** `Retry-After` is seconds or a date. A date is read against the BMC's own clock, which is often wrong. */
export function retryAfterMs({ headers }: Reply, now: number = Date.now()): number | undefined {
  const asked = headers["retry-after"]?.trim() ?? "";
  const ms = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - (Date.parse(headers.date ?? "") || now);
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export function describe(what: string, reply: Reply): string {
  const words = isWebPage(reply) ? "a web page" : wordsOf(messagesOf(reply));
  return `the BMC answered ${reply.status} to ${what}${words && `: ${words}`}`;
}

export class PasswordChangeRequired extends BmcError {
  /** The link to the account whose password has to change. */
  readonly account: string | undefined;

  constructor(message: unknown) {
    super(
      "PASSWORD_CHANGE_REQUIRED",
      "the BMC accepts the login, but demands a new password before anything else; change it on the BMC and store the new login",
    );
    this.account = listAt(message, "MessageArgs").find((argument) => typeof argument === "string");
  }
}

/** For a reply that is not a success. */
export function failureOf(what: string, reply: Reply): BmcError {
  const demand = findMessage(reply, "PasswordChangeRequired");
  if (demand) return new PasswordChangeRequired(demand);
  const { status } = reply;
  const message = describe(what, reply);
  if (findMessage(reply, "SessionLimitExceeded")) return new BmcError("BUSY", `no session is free: ${message}`);
  if (isBusy(reply)) return new BmcError("BUSY", `the BMC is busy: ${message}`);
  if (findMessage(reply, "InsufficientPrivilege"))
    return new BmcError("FORBIDDEN", `the login lacks a privilege: ${message}`);
  if (status === 403) return new BmcError("FORBIDDEN", `access is forbidden: ${message}`);
  const mayPass = MAY_PASS.includes(status) || (status >= 500 && !NEVER_SERVED.includes(status));
  return mayPass ? new BmcError("SERVER_ERROR", message) : badAnswer(message);
}

export function resourceOf(what: string, reply: Reply): Resource {
  if (!isSuccess(reply)) throw failureOf(what, reply);
  if (reply.text instanceof BmcError) throw reply.text;
  const body = bodyOf(reply);
  if (body) return body;
  throw badAnswer(`the BMC's answer to ${what} is ${isWebPage(reply) ? "a web page, not" : "not"} Redfish JSON`);
}
