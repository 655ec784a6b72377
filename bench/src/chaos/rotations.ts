// An admin who rotates both families of passwords while the faults go on, and what the vault has afterwards.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@signalbox/client";
import { PASSWORD_FAMILIES, type PasswordFamily } from "@signalbox/model";
import { RotatePasswordRequest, type Switch } from "@signalbox/proto/api";
import type { SwitchState as Device, SimulatorClient } from "@signalbox/simulator";
import pLimit from "p-limit";
import { isRetired, type StoredPasswords } from "./guarantees.ts";
import { ignoreRefusal } from "./workload.ts";

const POLL_MS = 250;
/** A tray keeps a password for longer than this. */
const WATCH_MS = 1_000;
/** After the last fault, while the services come back. */
const LAST_TRIES = 240;

/**
 * They are spread over the run, and do not wait for each other. Most give all trays one password, without which a call
 * to the wrong tray would be refused by luck.
 */
const PLAN = [false, true, false, false].flatMap((perSwitch) =>
  PASSWORD_FAMILIES.map((family) => ({ family, perSwitch })),
);

export interface Rotations extends AsyncDisposable {
  /** Every password that a tray has been seen with, up to now. */
  passwords(): Promise<Set<string>>;
  /** Resolves when the whole plan has been published. */
  published: Promise<void>;
}

export function startRotations(
  client: Client,
  simulator: SimulatorClient,
  { progress, isQuiet }: { progress(): number; isQuiet?: boolean },
): Rotations {
  async function publishAll(): Promise<void> {
    let triesLeft = LAST_TRIES;
    for (const [index, wanted] of (isQuiet ? [] : PLAN).entries()) {
      while (progress() < (index + 1) / (PLAN.length + 1)) await sleep(POLL_MS);
      const request = RotatePasswordRequest.create(wanted);
      for (let isPublished = false; !isPublished; await sleep(POLL_MS)) {
        isPublished = await client.rotation.rotatePassword(request).then(Boolean, (error: unknown) => {
          ignoreRefusal(error);
          if (progress() >= 1 && --triesLeft === 0) throw error;
          return false;
        });
      }
    }
  }

  const seen = new Set<string>();
  async function passwords(): Promise<Set<string>> {
    for (const { bmcPassword, nvosPassword } of await simulator.listSwitches()) seen.add(bmcPassword).add(nvosPassword);
    return seen;
  }
  let isOver = false;
  async function watch(): Promise<void> {
    for (; !isOver; await sleep(WATCH_MS)) await passwords();
  }
  const watching = watch();

  return {
    passwords,
    published: publishAll(),
    [Symbol.asyncDispose](): Promise<void> {
      isOver = true;
      return watching;
    },
  };
}

export function storedLogin(
  { nvosLogins, rotation }: Client,
  family: PasswordFamily,
  id: string,
): Promise<{ password: string; unconfirmedPassword?: string }> {
  return family === "nvos" ? nvosLogins.getNvosLogin({ switch: id }) : rotation.getBmcLogin({ switch: id });
}

/** Asks as an admin would, for each switch that is not retired. */
export async function storedPasswords(client: Client, switches: Switch[]): Promise<StoredPasswords> {
  const passwordOf = (family: PasswordFamily, id: string): Promise<string | undefined> =>
    storedLogin(client, family, id).then(
      ({ password }) => password,
      (error: unknown) => void ignoreRefusal(error),
    );
  const found = await pLimit(8).map(
    switches.filter((each) => !isRetired(each)),
    async ({ id }) => [id, { nvos: await passwordOf("nvos", id), bmc: await passwordOf("bmc", id) }] as const,
  );
  return new Map(found);
}

/** How many passwords the trays were sent, by family. For NVOS that includes those after an image. */
export function passwordChanges(devices: Device[]): Record<PasswordFamily, number> {
  return {
    nvos: devices.reduce((sum, { jobsSubmitted }) => sum + (jobsSubmitted?.password ?? 0), 0),
    bmc: devices.reduce((sum, { bmcPasswordChanges }) => sum + bmcPasswordChanges, 0),
  };
}
