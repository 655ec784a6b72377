import { forEachObject } from "../kit/each.ts";
import type { Session } from "../kit/session.ts";

export async function trustBmc({ args, options, api }: Session): Promise<void> {
  const client = await api();
  const named = args.map((name) => ({ name }));
  await forEachObject(options, named, async ({ name }) => {
    const data = await client.switches.trustBmc({ switch: name });
    const pin = data.droppedPin ? `its certificate ${data.droppedPin} is forgotten` : "it had no pinned certificate";
    return { data, text: `BMC ${data.bmcMac} will be explored again; ${pin}` };
  });
}
