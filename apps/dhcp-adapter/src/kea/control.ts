// Kea's control socket: one JSON command for each connection, and one reply before Kea closes it.
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { errorMessage, foreignText } from "@signalbox/model";

const LIMIT_MS = 60_000;
const RESULTS = { success: 0, empty: 3 };

interface Reply {
  result: number;
  text?: string;
  arguments?: unknown;
}

/** Kea was reached, and has answered that the command failed. */
export class CommandFailed extends Error {}

/** Gives the reply's `arguments`. Finding nothing is no failure. */
export type Control = <Answer>(command: string, args?: object) => Promise<Answer>;

function whyUnreachable(error: unknown): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case "ENOENT":
      return "there is no such socket. Start Kea, and give --socket the socket-name of its control-socket";
    case "EACCES":
      return "this user may not use it. Run the adapter as Kea's user";
    case "ECONNREFUSED":
      return "nothing listens there. Start Kea";
    case "ABORT_ERR":
      return `no answer within ${LIMIT_MS / 1000} s`;
    default:
      return foreignText(errorMessage(error));
  }
}

export function controlAt(path: string): Control {
  return async <Answer>(command: string, args?: object) => {
    const socket = connect({ path, signal: AbortSignal.timeout(LIMIT_MS) });
    socket.write(JSON.stringify({ command, arguments: args }));
    const reply = (await json(socket).catch((error: unknown) => {
      throw new Error(`Kea's control socket ${path} does not answer: ${whyUnreachable(error)}`);
    })) as Reply;
    if (reply.result === RESULTS.success || reply.result === RESULTS.empty) return reply.arguments as Answer;
    throw new CommandFailed(`Kea refused ${command}: ${foreignText(reply.text ?? "")}`);
  };
}
