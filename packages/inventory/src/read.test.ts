import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InventoryError } from "./problem.ts";
import { parseInventory } from "./read.ts";

const SWITCH = {
  bmcMacAddress: "02:00:00:01:00:0A",
  bmcUsername: "root",
  bmcPassword: "sécret-1",
  switchSerialNumber: "SN1",
  nvosInterfaces: [{ macAddress: "02:00:00:02:00:0A", isPrimary: true }],
  nvosMacAddresses: [],
  rackId: { id: "rack-01" },
  bmcIpAddress: "127.0.1.1",
  bmcRetainCredentials: true,
  metadata: { name: "sw-1", description: "", labels: [{ key: "row", value: "3" }] },
};

const switchesOf = (file, content) => parseInventory(file, content).switches.map((entry) => entry.switch);

function refusal(file, content) {
  try {
    parseInventory(file, content);
  } catch (error) {
    expect(error).toBeInstanceOf(InventoryError);
    expect(error.message).not.toContain("cret");
    return error.message;
  }
  return "accepted";
}

describe("CSV", () => {
  const CELLS = {
    bmc_mac_address: "02:00:00:01:00:0A",
    bmc_username: "root",
    bmc_password: "sécret-1",
    switch_serial_number: "SN1",
    nvos_mac_addresses: "02:00:00:02:00:0A",
    rack_id: "rack-01",
    bmc_ip_address: "127.0.1.1",
    bmc_retain_credentials: "true",
    name: "sw-1",
    labels: "row=3",
  };
  const csv = (changes = {}) => {
    const cells = Object.entries({ ...CELLS, ...changes }).filter(([, value]) => value !== undefined);
    return `${cells.map(([key]) => key).join(",")}\n${cells.map(([, value]) => value).join(",")}\n`;
  };
  const CLEAN = csv();
  const [HEADER, ROW] = CLEAN.split("\n");

  test.each([
    ["clean", CLEAN],
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["with CR alone", CLEAN.replaceAll("\n", "\r")],
    ["with tabs", CLEAN.replaceAll(",", "\t").replaceAll("\n", "\r\n")],
    ["with semicolons", CLEAN.replaceAll(",", ";")],
    ["with a sep= line", `sep=^\n${CLEAN.replaceAll(",", "^")}`],
    ["with a space after each comma", CLEAN.replaceAll(",", ", ")],
    ["with every cell quoted", CLEAN.replace(/[^,\n]+/g, '"$&"')],
    ["under a title", `[Draft] Switches; hall 2\nRack,rack-01\n,,,\n${CLEAN}`],
    ["with empty rows and remarks", `${HEADER}\n\n,,,,,,,,,\n# spares follow\n${ROW}\n \n`],
    ["with an empty column at each side", `,${HEADER},\n,${ROW},\n`],
    ["with its header twice", `${CLEAN}${HEADER}\n`],
    [
      "under other headings",
      `"BMC\nMAC",BMC User,BMC-Password,S/N,NVOS MAC(s),Rack #,bmcIp,Retain Credentials,NAME,Labels\n${ROW}`,
    ],
    ["with other MAC spellings", csv({ bmc_mac_address: "0200.0001.000a", nvos_mac_addresses: "02 00 00 02 00 0a" })],
    ["with TRUE", csv({ bmc_retain_credentials: "TRUE" })],
    ["with a cell protected as a formula", csv({ switch_serial_number: '="SN1"' })],
    ["with a prefix after an address", csv({ bmc_ip_address: "127.0.1.1/24" })],
    [
      "under NetBox's headings",
      csv({ name: undefined, Hostname: "sw-1", bmc_ip_address: undefined, "OOB IP": "127.0.1.1/8" }),
    ],
    ["with a column for a label", csv({ labels: undefined, "Label: row": "3" })],
  ])("%s", (_name, content) => {
    expect(switchesOf("a.csv", content)).toEqual([SWITCH]);
    expect([...parseInventory("a.csv", content).warnings]).toEqual([]);
  });

  test.each([
    [{ "Primary IPv4": "127.0.2.1/24" }, "127.0.2.1"],
    [{ "Primary IPv6": "fd00::2/64", "Primary IP": "127.0.2.1/32" }, "127.0.2.1"],
    [{ "Primary IP": "127.0.2.1", "NVOS IP": "127.0.2.2" }, "127.0.2.2"],
    [{ "IP Address": "fd00::2/64", "OOB IP": "127.0.1.1/24" }, "fd00::2"],
    [{ "IP Address": "127.0.2.1/24" }, undefined],
  ])("NVOS's address among %j", (columns, nvosIpAddress) => {
    expect(switchesOf("a.csv", csv(columns))).toEqual([{ ...SWITCH, nvosIpAddress }]);
  });

  test("a Hostname beside a Name is ignored aloud", () => {
    const { switches, warnings } = parseInventory("a.csv", csv({ Hostname: "sw-1.example.com" }));
    expect(switches[0].switch).toEqual(SWITCH);
    expect([...warnings]).toEqual(['a.csv: the unknown column "Hostname" is ignored']);
  });

  test.each([
    ["LABEL: ROW", "row", "ROW"],
    ["Label: Row", "Row", "row"],
  ])("the heading %s sets the label %s, and says so", (heading, key, other) => {
    const { switches, warnings } = parseInventory("a.csv", csv({ labels: undefined, [heading]: "3" }));
    expect(switches[0].switch.metadata.labels).toEqual([{ key, value: "3" }]);
    expect([...warnings]).toEqual([`a.csv: the column "${heading}" sets the label "${key}", and not "${other}"`]);
  });

  test("the first of several NVOS MACs is the primary", () => {
    const [{ nvosInterfaces }] = switchesOf("a.csv", csv({ nvos_mac_addresses: "02-00-00-02-00-0B 020000020001" }));
    expect(nvosInterfaces).toEqual([
      { macAddress: "02:00:00:02:00:0B", isPrimary: true },
      { macAddress: "02:00:00:02:00:01", isPrimary: false },
    ]);
  });

  test("an origin is the line where the row begins", () => {
    const text = `Title\r\n\r\n${HEADER},description\r\n${ROW},"two\r\nlines"\r\n\r\n${ROW},\r\n`;
    expect(parseInventory("a.csv", text).switches.map(({ origin }) => origin)).toEqual([
      "a.csv: line 4",
      "a.csv: line 7",
    ]);
  });

  test("a table of racks", () => {
    expect(parseInventory("r.csv", "Rack;Profile;Name\nr 1;NVL72;One\n").racks).toEqual([
      {
        origin: "r.csv: line 2",
        rack: {
          rackId: { id: "r 1" },
          rackProfileId: { id: "NVL72" },
          metadata: { name: "One", description: "", labels: [] },
        },
      },
    ]);
  });

  test("what is left unread, or may have lost its zeros, gets a warning", () => {
    const rows = [csv({ Notes: "x", switch_serial_number: "1820425" }), `${ROW.replace("SN1", "820425")},\n`];
    expect([...parseInventory("a.csv", rows.join("")).warnings]).toEqual([
      'a.csv: the unknown column "Notes" is ignored',
      "a.csv: line 3: the serial is shorter than others; has it lost leading zeros?",
    ]);
  });

  test.each([
    [csv({ bmc_mac_address: "2.00E+10" }), "line 2: bmc_mac_address looks as if a spreadsheet made it a number"],
    [csv({ bmc_mac_address: "20000010001" }), "line 2: bmc_mac_address looks as if"],
    [csv({ nvos_mac_addresses: "123457000000" }), "line 2: nvos_mac_addresses looks as if"],
    [csv({ switch_serial_number: '"1,82043E+12"' }), "line 2: switch_serial_number looks as if"],
    [csv({ switch_serial_number: '"1,820,425"' }), "line 2: switch_serial_number looks as if"],
    [csv({ switch_serial_number: "12345678901234500" }), "line 2: switch_serial_number looks as if"],
    [csv({ bmc_password: "#NAME?" }), "line 2: bmc_password holds a spreadsheet's error"],
    [csv({ bmc_password: "secret " }), "line 2: bmc_password begins or ends with a space"],
    [csv({ bmc_password: "" }), "line 2: bmc_password is missing"],
    [csv({ bmc_password: "se,cret" }), "line 2: the header has 10 cells and this row 11"],
    [csv({ bmc_password: '"secret' }), "line 2: a quotation mark opens a cell"],
    [csv({ bmc_ip_address: "secret" }), "line 2: bmc_ip_address is not an IP address"],
    [csv({ nvos_mac_addresses: "secret" }), "line 2: nvos_mac_addresses is not a MAC address"],
    [csv({ bmc_retain_credentials: "maybe" }), "line 2: bmc_retain_credentials must be true or false"],
    [csv({ rack_id: "N/A" }), "line 2: rack_id holds a placeholder"],
    [csv({ switch_serial_number: "0000000000000000" }), "line 2: switch_serial_number holds filler"],
    [csv({ switch_serial_number: "Unknown" }), "line 2: switch_serial_number holds filler"],
    [csv({ bmc_mac_address: "ff:ff:ff:ff:ff:ff" }), "line 2: bmc_mac_address holds filler"],
    [csv({ nvos_mac_addresses: "000000000000" }), "line 2: nvos_mac_addresses holds filler"],
    [csv({ bmc_ip_address: "127.0.1.0/24" }), "line 2: bmc_ip_address names a network"],
    [csv({ bmc_ip_address: "127.0.1.255/24" }), "line 2: bmc_ip_address names a network"],
    [csv({ bmc_ip_address: "127.0.1.1/443" }), "line 2: bmc_ip_address is not an IP address"],
    [csv({ labels: "row: 3" }), "line 2: labels must be written as key=value"],
    [csv({ nvos_pasword: "secret" }), 'line 1: unknown column "nvos_pasword"; did you mean nvos_password?'],
    [csv({ Serial: "SN2" }), 'line 1: the columns "switch_serial_number" and "Serial" both mean'],
    [csv({ bmc_username: undefined }), "line 1: the column bmc_username is missing"],
    [CLEAN.slice(0, CLEAN.indexOf("cret") + 4), "line 2: the header has 10 cells and this row 3"],
    [`${ROW}\n${CLEAN}`, "line 1: a switch stands above the header"],
    [ROW, "found no header"],
    [`${CLEAN}${",".repeat(70_000)}`, "line 3: longer than the limit"],
    ["\n", "the file is empty"],
  ])("refusal %#", (content, cause) => {
    expect(refusal("a.csv", content)).toContain(`a.csv: ${cause}`);
  });

  test("a password comes through as it is, or the row is refused", async () => {
    await fc.assert(
      fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (password) => {
        const content = csv({ bmc_password: `"${password.replaceAll('"', '""')}"` });
        if (refusal("a.csv", content) === "accepted")
          expect(switchesOf("a.csv", content)[0].bmcPassword).toBe(password);
        else expect(password).toMatch(/^\s|\s$|^[-?]$/);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("JSON", () => {
  const ENTRY = {
    bmc_mac_address: "02-00-00-01-00-0a",
    bmc_username: "root",
    bmc_password: "sécret-1",
    switch_serial_number: "SN1",
    nvos_interfaces: [{ mac_address: "02:00:00:02:00:0a" }],
    nvos_username: null,
    rack_id: "rack-01",
    bmc_ip_address: "127.0.1.1",
    bmc_retain_credentials: true,
    metadata: { name: "sw-1", description: "", labels: [{ key: "row", value: "3" }] },
  };
  const json = (changes = {}, top = {}) =>
    JSON.stringify({ expected_switches: [{ ...ENTRY, ...changes }], ...top }, null, 2);
  const ports = (...flags) => flags.map((is_primary, i) => ({ mac_address: `02:00:00:02:00:0${i}`, is_primary }));

  test.each([
    ["of the new generation", json({}, { expected_switches_count: 1 })],
    ["of the old generation", json({ nvos_interfaces: undefined, nvos_mac_addresses: ["02000002000A"] })],
    ["with both spellings", json({ nvos_mac_addresses: ["02000002000A"] })],
    ["with labels as a map", json({ metadata: { name: "sw-1", labels: { row: "3" } } })],
    ["with keys in another case", json().replace("bmc_mac_address", "bmcMacAddress")],
    ["with a comment and a trailing comma", `// hall 2\n${json().replace(/\]\n}$/, "],}")}`],
  ])("%s", (_name, content) => {
    expect(switchesOf("standard input", content)).toEqual([SWITCH]);
  });

  test("a flagged port stays the primary, and a password keeps its spaces", () => {
    const [entry] = switchesOf("a.json", json({ nvos_interfaces: ports(false, true), bmc_password: " x " }));
    expect(entry.nvosInterfaces.map(({ isPrimary }) => isPrimary)).toEqual([false, true]);
    expect(entry.bmcPassword).toBe(" x ");
  });

  test("racks may share a file with switches, and an unknown key is ignored aloud", () => {
    const { racks, switches, warnings } = parseInventory(
      "a.json",
      json({ owner: 1 }, { expected_racks: [{ rack_id: "r" }] }),
    );
    expect([racks[0].origin, switches[0].origin]).toEqual(["a.json: rack entry 1", "a.json: switch entry 1"]);
    expect([...warnings]).toEqual(['a.json: the unknown key "owner" is ignored']);
  });

  test.each([
    [json({}, { expected_switches_count: 2 }), "expected_switches_count is 2, but the list has 1"],
    [json({ nvos_interfaces: ports(true, true) }), "entry 1: nvos_interfaces has more than one primary port"],
    [json({ nvos_interfaces: [] }), "entry 1: an NVOS MAC is missing"],
    [json({ nvos_mac_addresses: ["02:00:00:09:09:09"] }), "entry 1: nvos_mac_addresses names a port that"],
    [json({ switch_serial_number: 1820425 }), "entry 1: switch_serial_number must be text"],
    [json({ switch_serial_number: "N/A" }), "entry 1: switch_serial_number holds filler"],
    [json({ rack_id: "TBD" }), "entry 1: rack_id holds a placeholder"],
    [json({ bmc_password: "secret\ud800" }), "entry 1: bmc_password is not valid Unicode text"],
    [json({ nvos_pasword: "secret" }), 'entry 1: unknown key "nvos_pasword"; did you mean nvos_password?'],
    [json({ metadata: "secret" }), "entry 1: metadata must be an object"],
    [json().replace('"sécret-1"', "sécret-1"), "line 6, column 23: not valid JSON"],
    [json().replace('"bmc_username"', '"bmc_password"'), 'line 6: the key "bmc_password" is there twice'],
    [JSON.stringify([ENTRY]), 'expected {"expected_switches"'],
    [`{"expected_switches":[{"a":[${"{},".repeat(10_000)}]}]}`, "line 1: an entry has more than 10000 values"],
    ["[".repeat(100_000), "line 1: nested more than 32 levels deep"],
    [`{"expected_switches":[${"0,".repeat(100_001)}]}`, "line 1: a list has more than 100000 entries"],
  ])("refusal %#", (content, cause) => {
    expect(refusal("a.json", content)).toContain(`a.json: ${cause}`);
  });

  test("a file cut short anywhere is refused", () => {
    const whole = json();
    for (let end = 0; end < whole.length; end++) expect(refusal("a.json", whole.slice(0, end))).toMatch(/^a\.json: /);
  });
});

test("a table's lines are counted before any is parsed", () => {
  expect(refusal("a.csv", `a${"\n".repeat(1_100_001)}`)).toBe("a.csv: more than the limit of 1100000 lines");
});
