import { type Client, connect, rpcFailure } from "@signalbox/client";
import { CliError } from "./errors.ts";
import type { GlobalOptions } from "./options.ts";
import { endOnClosedPipe, note, printJson } from "./output.ts";
import { lineToRepeat } from "./repeating.ts";
import { connectOptions } from "./target.ts";

const OPENSSL_REASON = /:SSL routines:[^:]*:([^:]+)/;

export interface Session<Options = unknown> {
  options: GlobalOptions & Options;
  args: string[];
  /** The site's API. It is found at the first call, and closed when the command ends. */
  api(): Promise<Client>;
}

export type Run<Options> = (session: Session<Options>) => Promise<void>;

/** A refusal keeps the server's message. A call that got no answer is explained here, with the API's address. */
function callProblem(error: unknown, address: string): string | undefined {
  const failure = rpcFailure(error);
  if (!failure) return undefined;
  const { code, message } = failure;
  if (code === "DEADLINE_EXCEEDED") return `the API at ${address} did not answer in time; a change may still be made`;
  if (code !== "UNAVAILABLE") return message;
  const cause =
    OPENSSL_REASON.exec(message)?.[1] ??
    message.replace(/^No connection established\. Last error: (Error: )?|\.? Resolution note:.*/gs, "");
  const hint = cause.includes("ECONNREFUSED") ? "is the site running?" : "if this lasts, check the TLS options";
  const neverConnected = message.startsWith("No connection established");
  return neverConnected
    ? `cannot reach the API at ${address}: ${cause.replace(/\s+/g, " ").trim()} (${hint})`
    : `the API at ${address} is unavailable: ${cause}`;
}

export async function runInSession<Options>(
  run: Run<Options>,
  options: GlobalOptions & Options,
  args: string[],
  typed: string[] = [],
): Promise<void> {
  endOnClosedPipe();
  // gRPC over TLS to an IP address draws a warning from Node, about which an operator can do nothing.
  process.noDeprecation = true;
  let client: Client | undefined;
  const api = async (): Promise<Client> => {
    client ??= connect({
      ...(await connectOptions(options)),
      requestId: options.requestId,
      onRepeat: (id) => note(`The reply was lost. Asking again as the request ${id}, which starts nothing twice.`),
    });
    return client;
  };
  try {
    await run({ options, args, api });
  } catch (error) {
    const { refusal, message, requestId } = rpcFailure(error) ?? {};
    if (refusal && options.json) printJson({ error: message, ...refusal });
    const problem = client && callProblem(error, client.address);
    if (requestId)
      note([
        "The work may have been started. This line is safe to run, and starts nothing twice:",
        `  ${lineToRepeat(typed, requestId)}`,
      ]);
    throw problem ? new CliError(problem) : error;
  } finally {
    client?.close();
  }
}
