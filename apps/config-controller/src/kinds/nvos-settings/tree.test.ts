import { expect, test } from "vitest";
import { editsFor } from "./tree.ts";

const ON_SWITCH = { "/system/syslog": { server: { logs: { port: "6514", protocol: "tcp" } } } };

test.each([
  [["logs"], []],
  [[{ host: "logs", port: 6514 }], []],
  [[{ host: "logs", protocol: "udp" }], [{ logs: { protocol: "udp" } }]],
  [[{ host: "new", port: 514 }], [{ logs: null }, { new: { port: 514 } }]],
])("syslog servers of %j write only what they name and the switch lacks", (syslog_servers, written) => {
  const edits = editsFor({ syslog_servers }, "syslog_servers", ON_SWITCH);
  expect(edits).toEqual(written.map((server) => ({ path: "/system/syslog", body: { server } })));
});
