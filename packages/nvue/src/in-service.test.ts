import { expect, test } from "vitest";
import { SwitchFault } from "./fault.ts";
import { readService, signsOfService } from "./in-service.ts";

const UNBOUND = { certificate: null, caCertificate: null };

/** Any other path is a 404. */
function switchWith(bodies: Record<string, unknown>) {
  const asked: string[] = [];
  async function read(path: string) {
    asked.push(path);
    const body = path in bodies ? bodies[path] : new SwitchFault("Rejected", "404");
    if (body instanceof Error) throw body;
    return body;
  }
  return { asked, read, clean: (text: string) => text };
}

test("X41 the factory's certificate, null, nothing and a cluster's 404 are unbound, and any other 404 is unknown", async () => {
  const reading = await readService(
    switchWith({
      "/cluster": { state: "enabled" },
      "/system/api": { certificate: "self-signed" },
      "/system/api/mtls": { "ca-certificate": null },
      "/cluster/apps/nmx-controller/manager/certificate": { certificate: "rms-1" },
      "/cluster/apps/nmx-controller/manager/ca-certificate": {},
    }),
  );
  expect(reading).toEqual({
    isClusterEnabled: true,
    bindings: {
      nvue_api: UNBOUND,
      scale_up_fabric_manager: { certificate: "rms-1", caCertificate: null },
      scale_up_fabric_telemetry: UNBOUND,
    },
  });
  expect(signsOfService({ reading })).toEqual(["servicesBound", "clusterEnabled"]);
});

test("X41 a refused login is sent once", async () => {
  const client = switchWith({ "/cluster": new SwitchFault("LoginRefused", "401") });
  await expect(readService(client)).rejects.toMatchObject({ reason: "LoginRefused" });
  expect(client.asked).toHaveLength(1);
});

test("X41 a tray from the factory shows no sign of service", () => {
  const greeting = { isSelfSigned: true, demandsClientCertificate: false };
  const reading = { bindings: { nvue_api: UNBOUND }, isClusterEnabled: false };
  expect(signsOfService({ greeting, reading, servesTelemetry: false })).toEqual([]);
});
