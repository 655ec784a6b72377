import { signal } from "@preact/signals";
import type { Person } from "../../src/contract.ts";

/** Who is logged in. */
export const person = signal<Person | undefined>();

/** A GET without a body, and a POST with one. Rejects with a message for the person. */
export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  const post = body && {
    method: "POST",
    headers: { "content-type": "application/json", "x-signalbox-console": "1" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, { ...post, signal: AbortSignal.timeout(70_000) }).catch(() => {
    throw new Error("The console's server does not answer.");
  });
  if (response.ok) return response.json();
  if (response.status === 401) person.value = undefined;
  const { message } = await response.json().catch(() => ({ message: `The server answered ${response.status}.` }));
  throw new Error(message);
}
