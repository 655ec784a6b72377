import { signal } from "@preact/signals";
import type { Person } from "../../src/contract.ts";

/** Who is logged in. */
export const person = signal<Person | undefined>();

/** The request may have been carried out all the same. */
export class NoAnswer extends Error {}

/** Those of a proxy, or of the console's server, that got no answer. */
const GATEWAY_FAULTS = [502, 503, 504];

function noAnswer(): never {
  throw new NoAnswer("The console's server does not answer.");
}

/** A GET without a body, and a POST with one. Rejects with a message for the person. */
export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  const post = body && {
    method: "POST",
    headers: { "content-type": "application/json", "x-signalbox-console": "1" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, { ...post, signal: AbortSignal.timeout(70_000) }).catch(noAnswer);
  if (response.ok) return response.json().catch(noAnswer);
  if (response.status === 401) person.value = undefined;
  const { message } = await response.json().catch(() => ({ message: `The server answered ${response.status}.` }));
  throw GATEWAY_FAULTS.includes(response.status) ? new NoAnswer(message) : new Error(message);
}
