// A NICo's database on a real PostgreSQL, with a role that may do no more than the guide grants.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deriveSwitchId } from "@signalbox/model";
import pg from "pg";
import { SCHEMAS } from "./schema.fixture.ts";

export type Generation = keyof typeof SCHEMAS;
export type Nico = Awaited<ReturnType<typeof createNico>>;

const FIRST_MICROS = Date.UTC(2026, 4, 1) * 1000;
const BRING_UP = [{ state: "created" }, { state: "initializing" }, { state: "ready" }];

/** The very statements that operators are told to run. */
function guideGrants(role: string) {
  const guide = readFileSync(new URL("../../../docs/from-nico.md", import.meta.url), "utf8");
  const [, statements] = /```sql\n(create role.*?)```/s.exec(guide);
  return statements.replaceAll("signalbox_import", role);
}

/** `adminUrl` is a superuser's. Without `withRole`, the caller makes the role. */
export async function createNico(adminUrl: string, generation: Generation, { name = "", withRole = true } = {}) {
  const database = name || `nico_${randomBytes(6).toString("hex")}`;
  const password = `url-secret-${randomBytes(6).toString("hex")}`;
  const admin = new pg.Client(adminUrl);
  await admin.connect();
  await admin.query(`create database ${database}`);
  const ownerUrl = new URL(adminUrl);
  ownerUrl.pathname = database;
  const owner = new pg.Client(ownerUrl.href);
  await owner.connect();
  await owner.query(SCHEMAS[generation]);
  if (withRole) await owner.query(`${guideGrants(database)}; alter role ${database} password '${password}'`);

  const query = async (text: string, ...values: unknown[]) => (await owner.query(text, values)).rows;
  async function insert(table: string, row: object) {
    const columns = Object.keys(row).filter((column) => row[column] !== undefined);
    const from = `json_populate_record(null::${table}, $1)`;
    return (await query(`insert into ${table} (${columns}) select ${columns} from ${from} returning *`, row))[0];
  }

  async function addHistory(kind: "switch" | "rack", id: string, states: unknown[]) {
    await query(
      `insert into ${kind}_state_history (${generation === "may" ? `${kind}_id` : "object_id"}, state, state_version)
      select $1, state, 'V' || n || '-T' || (${FIRST_MICROS} + n * 1000000)
      from jsonb_array_elements($2) with ordinality as given (state, n) order by n`,
      id,
      JSON.stringify(states),
    );
  }

  async function addAddress(mac_address: string, address: string, allocation_type = "dhcp", more = {}) {
    const { id } = await insert("machine_interfaces", { mac_address, hostname: address.replace(/\W/g, "-"), ...more });
    await insert("machine_interface_addresses", { interface_id: id, address, allocation_type });
  }

  /** A Ready switch, from an entry of an inventory file. With `leased`, its addresses are NICo's leases. */
  async function addSwitch(entry, { leased = false, history = BRING_UP as unknown[], ...columns } = {}) {
    const { bmc_mac_address, rack_id, metadata = {} } = entry;
    const macs = entry.nvos_mac_addresses ?? entry.nvos_interfaces.map((port) => port.mac_address);
    const labels = Object.fromEntries((metadata.labels ?? []).map(({ key, value }) => [key, value]));
    await insert("expected_switches", {
      bmc_mac_address,
      serial_number: entry.switch_serial_number,
      bmc_username: entry.bmc_username,
      bmc_password: entry.bmc_password,
      nvos_username: entry.nvos_username,
      nvos_password: entry.nvos_password,
      nvos_mac_addresses: macs,
      ...(!leased && { bmc_ip_address: entry.bmc_ip_address, nvos_ip_address: entry.nvos_ip_address }),
      rack_id,
      metadata_name: metadata.name,
      metadata_description: metadata.description,
      metadata_labels: labels,
    });
    if (generation === "october")
      for (const [index, mac_address] of macs.entries())
        await insert("expected_switch_nvos_interfaces", { mac_address, bmc_mac_address, is_primary: index === 0 });
    const { id } = await insert("switches", {
      id: deriveSwitchId(entry.switch_serial_number, "NVIDIA"),
      name: metadata.name,
      description: metadata.description,
      labels,
      bmc_mac_address,
      rack_id,
      controller_state: { state: "ready" },
      ...columns,
    });
    const allocation = leased ? "dhcp" : "static";
    if (entry.bmc_ip_address) await addAddress(bmc_mac_address, entry.bmc_ip_address, allocation, { switch_id: id });
    if (entry.nvos_ip_address) await addAddress(macs[0], entry.nvos_ip_address, allocation);
    await addHistory("switch", id, history);
    return id as string;
  }

  async function addRack(id: string, columns = {}, rack_profile_id = "NVL72") {
    await insert("expected_racks", { rack_id: id, rack_profile_id });
    await insert("racks", { id, rack_profile_id, controller_state: { state: "ready" }, ...columns });
    await addHistory("rack", id, [{ state: "expected" }, { state: "discovering" }, { state: "ready" }]);
  }

  const close = () => Promise.all([owner.end(), admin.end()]);
  return {
    url: Object.assign(new URL(ownerUrl), { username: database, password }).href,
    ownerUrl: ownerUrl.href,
    role: database,
    password,
    query,
    insert,
    addAddress,
    addHistory,
    addRack,
    addSwitch,
    /** Leaves the database in place. */
    close,
    async [Symbol.asyncDispose]() {
      await owner.end();
      await admin.query(`drop database ${database} with (force)`);
      await admin.query(`drop role if exists ${database}`);
      await admin.end();
    },
  };
}
