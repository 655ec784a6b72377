/** How the user starts this program, for messages that suggest a command. A checkout's ./run sets it. */
export const PROGRAM = process.env.SIGNALBOX_COMMAND || "signalbox";

/** A command that the API suggests, as this user would type it. */
export function asTyped(command: string): string {
  return command.replace(/^signalbox(?= )/, () => PROGRAM);
}
