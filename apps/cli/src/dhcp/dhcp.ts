import { listLeases, listSuppressions } from "@signalbox/client";
import type { LeaseStatus, Suppression } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { type Columns, note, printList } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { age, count, duration, someOf } from "../kit/text.ts";

function timeLeft({ expiresAt }: LeaseStatus): string {
  if (!expiresAt) return "forever";
  return expiresAt.getTime() > Date.now() ? duration(expiresAt.getTime() - Date.now()) : "expired";
}

function stateOf({ acknowledgedAt, loadedAt }: Suppression): string {
  if (acknowledgedAt) return "acknowledged";
  return loadedAt ? "loaded" : "requested";
}

const LEASE_COLUMNS: Columns<LeaseStatus> = {
  MAC: ({ mac }) => mac,
  ADDRESS: ({ address }) => address,
  SWITCH: ({ switchName, bmcMac }) => switchName || bmcMac,
  PORT: ({ mac, bmcMac }) => bmcMac && (mac === bmcMac ? "bmc" : "nvos"),
  LEFT: timeLeft,
  SERVER: ({ server }) => server,
  HOSTNAME: ({ hostname }) => hostname,
};

const SUPPRESSION_COLUMNS: Columns<Suppression> = {
  MAC: ({ mac }) => mac,
  SWITCH: ({ switchName, bmcMac }) => switchName || bmcMac,
  SUBSYSTEM: ({ subsystem }) => subsystem,
  STATE: stateOf,
  AGE: ({ requestedAt }) => age(requestedAt),
  REASON: ({ reason }) => reason,
};

export async function leases({ args: [which], options, api }: Session): Promise<void> {
  const rows = await Array.fromAsync(listLeases(await api(), which));
  printList(options.json, rows, LEASE_COLUMNS, "No lease has been reported.");
}

export async function listSuppressed({ args: [which], options, api }: Session): Promise<void> {
  const pages = await Array.fromAsync(listSuppressions(await api(), which));
  const rows = pages.flatMap(({ suppressions }) => suppressions);
  printList(options.json, rows, SUPPRESSION_COLUMNS, "Nothing is suppressed.");
  if (options.json || !rows.some(({ subsystem }) => subsystem === "dhcp")) return;
  note(`DHCP servers that follow the list: ${someOf(pages[0]?.followers ?? []) || "none"}`);
}

export async function lift({ args, options, api }: Session): Promise<void> {
  const client = await api();
  const names = [...new Set(args)];
  await confirm(options, `let ${someOf(names)} take leases and be discovered again`);
  await forEachObject(
    options,
    names.map((name) => ({ name })),
    async ({ name }) => {
      const { lifted } = await client.dhcp.liftSuppressions({ switch: name });
      const text = lifted > 0 ? `lifted ${count(lifted, "suppression")} of ${name}` : `${name} is not suppressed`;
      return { text, data: { switch: name, lifted } };
    },
  );
}
