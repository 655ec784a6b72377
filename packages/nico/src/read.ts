// The queries. NICo's migrations are not numbered in order, so what its schema has is asked of the catalog.
import type pg from "pg";
import { connectToNico, NicoError, queryError } from "./connect.ts";
import type { ControllerActivity, HistoryRow, NicoSite } from "./rows.ts";

const HISTORY_LIMIT = 250;
/** What RMS allows one firmware task. */
const LONGEST_JOB = "3 hours";

const METADATA = "metadata_name metadata_description metadata_labels";

/** The columns that are read. One that ends in `?` came after May 2026, or has been dropped since. */
const COLUMNS = {
  _sqlx_migrations: "version success",
  switches: `id name description labels controller_state deleted bmc_mac_address rack_id slot_number tray_index is_primary
    switch_reprovisioning_requested switch_maintenance_requested? bmc_credential_rotation_requested? decommission_requested?`,
  racks: "id name description labels controller_state deleted rack_profile_id config",
  expected_switches: `expected_switch_id bmc_mac_address serial_number bmc_username bmc_password nvos_username nvos_password
    nvos_mac_addresses? bmc_ip_address nvos_ip_address bmc_retain_credentials rack_id ${METADATA}`,
  expected_racks: `rack_id rack_profile_id ${METADATA}`,
  expected_switch_nvos_interfaces: "mac_address bmc_mac_address is_primary",
  bmc_suppressions: "bmc_mac_address subsystem source? reason requested_at acknowledged_at",
  sitewide_credential_rotation: "credential_type target_version started_at request_meta",
  device_credential_rotation: `device_mac credential_type current_version rotating_to_version rotate_attempts
    rotate_last_attempt_at rotate_last_error_redacted rotate_quarantined_until`,
  switch_staged_system_image_updates: "bmc_mac failure",
  direct_dispatch_firmware_update_jobs: "bmc_mac",
};

const ALWAYS_THERE = ["_sqlx_migrations", "switches", "racks", "expected_switches", "expected_racks"];

/** Unlike `information_schema`, this also has the tables that the role may not read, which must not pass for absent. */
const CATALOG = `
  select relname as table, array_agg(attname::text) as columns
  from pg_class join pg_namespace on pg_namespace.oid = relnamespace join pg_attribute on attrelid = pg_class.oid
  where nspname = 'public' and relkind in ('r', 'p', 'v') and attnum > 0 and not attisdropped group by relname`;

/** By MAC, since older interfaces are not linked to their switch. An address that is only parked has no interface. */
const ADDRESSES = `
  select mac_address, switch_id, hostname, host(address) as address, allocation_type
  from machine_interfaces as interface join machine_interface_addresses on interface_id = interface.id
  where mac_address = any($1::macaddr[]) order by interface.created, interface.id, family(address)`;

/** The report's keys are not confirmed, so every likely spelling is taken. A switch's id shows which serial is its own. */
const SERIALS = `
  select host(address) as address,
    jsonb_path_query_array(exploration_report, 'strict $.**.SerialNumber', silent => true)
      || jsonb_path_query_array(exploration_report, 'strict $.**.serial_number', silent => true) as serials
  from explored_endpoints where host(address) = any($1)`;

interface Reader {
  columnsOf(table: string): string[] | undefined;
  rows<Row>(query: string, ...values: unknown[]): Promise<Row[]>;
}

async function run<Row>(client: pg.Client, query: string, values: unknown[] = []): Promise<Row[]> {
  try {
    return (await client.query(query, values)).rows;
  } catch (error) {
    throw queryError(error);
  }
}

async function readerOn(client: pg.Client): Promise<Reader> {
  await run(client, "begin isolation level repeatable read read only");
  await run(client, "set local search_path = public");
  const found = await run<{ table: string; columns: string[] }>(client, CATALOG);
  const catalog = new Map(found.map(({ table, columns }) => [table, columns]));
  const lacking = ALWAYS_THERE.find((table) => !catalog.has(table));
  if (lacking)
    throw new NicoError(`this is not NICo's database, or one from before May 2026: it has no table ${lacking}`);
  return { columnsOf: (table) => catalog.get(table), rows: (query, ...values) => run(client, query, values) };
}

/** As JSON, a jsonb null and an SQL NULL are alike. Both are left out. */
async function jsonRows<Row>(reader: Reader, query: string, ...values: unknown[]): Promise<Row[]> {
  const rows = await reader.rows<{ row: object }>(`select to_json(found) as row from (${query}) as found`, ...values);
  return rows.map(({ row }) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row);
}

/** A table that this NICo lacks has no rows. */
async function readTable<Row>(reader: Reader, table: keyof typeof COLUMNS, where = "true"): Promise<Row[]> {
  const present = reader.columnsOf(table);
  if (!present) return [];
  const columns = COLUMNS[table].split(/\s+/).flatMap((column) => {
    const name = column.replace("?", "");
    return name === column || present.includes(name) ? name : [];
  });
  return jsonRows(reader, `select ${columns.join(", ")} from ${table} where ${where} order by 1`);
}

async function readActivity(reader: Reader, controller: "switch" | "rack"): Promise<ControllerActivity[]> {
  const [passes, queue] = [`${controller}_controller_iteration_ids`, `${controller}_controller_queued_objects`];
  if (!reader.columnsOf(passes) || !reader.columnsOf(queue)) return [];
  return jsonRows(
    reader,
    `select '${controller}' as controller,
      (select extract(epoch from now() - max(started_at))::int from ${passes}) as "secondsSincePass",
      (select count(processed_by) from ${queue}) as claims`,
  );
}

async function readSite(reader: Reader): Promise<NicoSite> {
  const migrations: NicoSite["migrations"] = await readTable(reader, "_sqlx_migrations");
  const failed = migrations.find(({ success }) => !success);
  if (failed) throw new NicoError(`NICo's migration ${failed.version} is half done; let NICo finish its upgrade first`);

  const expectedSwitches: NicoSite["expectedSwitches"] = await readTable(reader, "expected_switches");
  const ports: NicoSite["ports"] =
    reader.columnsOf("expected_switch_nvos_interfaces") && (await readTable(reader, "expected_switch_nvos_interfaces"));
  const bmcMacs = new Set(expectedSwitches.map((row) => row.bmc_mac_address));
  const nvosMacs =
    ports?.map((row) => row.mac_address) ?? expectedSwitches.flatMap((row) => row.nvos_mac_addresses ?? []);
  const addresses: NicoSite["addresses"] = await jsonRows(reader, ADDRESSES, [...bmcMacs, ...nvosMacs]);
  const bmcAddresses = addresses.flatMap(({ mac_address, address }) => (bmcMacs.has(mac_address) ? address : []));
  const isOurs = "credential_type::text in ('bmc', 'nvos')";
  const secrets = reader.columnsOf("secrets") ? await reader.rows("select from secrets limit 1") : [];
  return {
    migrations,
    hasCertificateSteps: reader.columnsOf("switches")?.includes("switch_maintenance_requested") ?? false,
    keepsSecrets: secrets.length > 0,
    activity: [...(await readActivity(reader, "switch")), ...(await readActivity(reader, "rack"))],
    switches: await readTable(reader, "switches"),
    racks: await readTable(reader, "racks"),
    expectedSwitches,
    expectedRacks: await readTable(reader, "expected_racks"),
    ports,
    addresses,
    reportedSerials: await jsonRows(reader, SERIALS, bmcAddresses),
    suppressions: await readTable(reader, "bmc_suppressions"),
    targets: await readTable(reader, "sitewide_credential_rotation", isOurs),
    rotations: await readTable(reader, "device_credential_rotation", isOurs),
    stagedImages: await readTable(reader, "switch_staged_system_image_updates"),
    recentJobs: await readTable(
      reader,
      "direct_dispatch_firmware_update_jobs",
      `created > now() - interval '${LONGEST_JOB}'`,
    ),
  };
}

async function readHistories(
  reader: Reader,
  kind: "switch" | "rack",
  ids: string[],
): Promise<Map<string, HistoryRow[]>> {
  if (ids.length === 0) return new Map();
  const table = `${kind}_state_history`;
  const owner = reader.columnsOf(table)?.includes("object_id") ? "object_id" : `${kind}_id`;
  const rows = await reader.rows<HistoryRow>(
    `select ${owner} as owner, state::text, state_version as version, (extract(epoch from timestamp) * 1000000)::bigint as micros
    from ${table} where ${owner} = any($1) order by id`,
    ids,
  );
  return new Map([...Map.groupBy(rows, (row) => row.owner)].map(([id, own]) => [id, own.slice(-HISTORY_LIMIT)]));
}

export interface NicoDatabase extends AsyncDisposable {
  site: NicoSite;
  /** Oldest first. A whole site's are too many to hold, so they are read in parts. */
  histories(kind: "switch" | "rack", ids: string[]): Promise<Map<string, HistoryRow[]>>;
}

/** Everything is read in one read-only transaction, which lasts until this is disposed of. */
export async function openNico(url: string): Promise<NicoDatabase> {
  const client = await connectToNico(url);
  try {
    const reader = await readerOn(client);
    const site = await readSite(reader);
    // A role that may not read them is better told now than after a dry run that went well.
    for (const kind of ["switch", "rack"] as const) await readHistories(reader, kind, [""]);
    return {
      site,
      histories: (kind, ids) => readHistories(reader, kind, ids),
      [Symbol.asyncDispose]: () => client.end(),
    };
  } catch (error) {
    await client.end();
    throw error;
  }
}
