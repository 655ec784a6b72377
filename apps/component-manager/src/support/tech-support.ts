import { type NvueClient, SwitchFault } from "@signalbox/nvue";
import { untilReady } from "./until-ready.ts";

const FOLDER = "/host/dump";
const FAILED = ["action_error", "action_failed"];

async function listFiles(client: NvueClient): Promise<string[]> {
  return Object.keys(await client.send("GET", "/system/tech-support/files"));
}

/** Has NVOS write its tech-support file, and gives that file's path on the switch. */
export async function generateTechSupport(client: NvueClient, signal: AbortSignal): Promise<string> {
  const earlier = await listFiles(client);
  const action = await client.startAction("/system/tech-support", { "@generate": { state: "start" } });
  await untilReady(async () => {
    const { state, status } = await client.send("GET", `/action/${encodeURIComponent(action)}`);
    if (FAILED.includes(state as string))
      throw new SwitchFault("Rejected", `NVOS made no tech-support file: ${client.clean(String(status || state))}`);
    return state === "action_success" || undefined;
  }, signal);
  const name = (await listFiles(client)).findLast((file) => !earlier.includes(file));
  if (!name) throw new SwitchFault("Rejected", "NVOS reports success, but lists no new tech-support file");
  return `${FOLDER}/${client.clean(name)}`;
}
