import { hash } from "node:crypto";
import type { BusService } from "@signalbox/bus";
import { Bmc, type DumpServiceService, DumpTicket } from "@signalbox/proto/internal";
import type { Deadlines } from "./deadlines.ts";
import { BmcError, Unsupported } from "./failure.ts";
import type { RedfishClient } from "./redfish/client.ts";
import { downloadDump, findDump, startDump } from "./redfish/dumps.ts";
import type { WithClient } from "./with-client.ts";

/** Half of what NATS takes in one message. */
const PART_BYTES = 2 ** 19;
/** A dump is held while its parts are being asked for, so that each replica downloads it once. */
const HOLD_MS = 10_000;

interface Held {
  content: Buffer;
  sha256: string;
  timer: NodeJS.Timeout;
}

function failed(error: unknown): { result: { $case: "failure"; value: string } } {
  if (error instanceof BmcError || error instanceof Unsupported)
    return { result: { $case: "failure", value: error.message } };
  throw error;
}

export function dumpHandlers(withClient: WithClient, deadlines: Deadlines): BusService<typeof DumpServiceService> {
  const held = new Map<string, Held>();

  /** Another tray's dump would mislead the case that it is for. */
  async function onTray<Result>(bmc: Bmc, work: (client: RedfishClient) => Promise<Result>): Promise<Result> {
    using deadline = deadlines.start();
    return await withClient(bmc, deadline, async (client, { inspect }) => {
      const { serialNumber } = await inspect();
      if (serialNumber === bmc.serialNumber) return work(client);
      throw new Unsupported(`the BMC at ${bmc.ip} does not report the switch's serial number, ${bmc.serialNumber}`);
    });
  }

  async function dumpAt(bmc: Bmc, link: string): Promise<Held> {
    const key = `${bmc.mac} ${link}`;
    const known = held.get(key);
    if (known) {
      known.timer.refresh();
      return known;
    }
    const content = await onTray(bmc, (client) => downloadDump(client, link));
    const dump = {
      content,
      sha256: hash("sha256", content),
      timer: setTimeout(() => held.delete(key), HOLD_MS).unref(),
    };
    held.set(key, dump);
    return dump;
  }

  return {
    startDump: ({ bmc = Bmc.create() }) =>
      onTray(bmc, startDump).then((value) => ({ result: { $case: "ticket", value } }), failed),
    findDump: ({ bmc = Bmc.create(), ticket = DumpTicket.create() }) =>
      onTray(bmc, (client) => findDump(client, ticket)).then(
        (value) => ({ result: value ? { $case: "link", value } : undefined }),
        failed,
      ),
    readDump: ({ bmc = Bmc.create(), link, offset }) =>
      dumpAt(bmc, link).then(({ content, sha256 }) => {
        const value = { content: content.subarray(offset, offset + PART_BYTES), size: content.length, sha256 };
        return { result: { $case: "part", value } };
      }, failed),
  };
}
