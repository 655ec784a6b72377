/** `disconnect` comes when a parent that holds this process's IPC channel is gone. */
const STOP_EVENTS = ["SIGTERM", "SIGINT", "SIGHUP", "disconnect"];

/** Runs `work` with a signal that aborts when the process is asked to stop. A start cut short that way is no failure. */
export async function untilStopped(work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  for (const event of STOP_EVENTS) process.on(event, abort);
  try {
    await work(stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  } finally {
    // While it is listened to, the channel keeps the process alive.
    process.off("disconnect", abort);
  }
}
