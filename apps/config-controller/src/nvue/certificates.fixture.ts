import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, credentials } from "@grpc/grpc-js";
import { rpcClient } from "@signalbox/proto/grpc";
import { ConfigureSwitchCertificateRequest, RackManagerService, SwitchService } from "@signalbox/proto/rms";

/** Has the simulated RMS bind `nvue_api` on these switches, as bring-up does. */
export async function installCertificates(address, tlsDir, specs) {
  const files = ["ca.crt", "tls.key", "tls.crt"].map((name) => readFileSync(join(tlsDir, name)));
  const options = { "grpc.enable_http_proxy": 0, "grpc.ssl_target_name_override": "localhost" };
  const channel = new Client(address, credentials.createSsl(...files), options);
  const nodes = specs.map(({ serial, rackId, nvosIp, nvosUsername: username, nvosPassword: password }) => ({
    nodeId: serial,
    rackId,
    nodeDescriptor: { attributes: { role: "switch", vendor: "NVIDIA", product_family: "gb200" } },
    hostEndpoint: {
      interface: { ipAddress: nvosIp },
      credentials: { auth: { $case: "userPass", value: { username, password } } },
    },
  }));
  const request = ConfigureSwitchCertificateRequest.create({ nodes: { nodes }, services: [SwitchService.NVUE_API] });
  await rpcClient(RackManagerService, channel)
    .configureSwitchCertificate(request)
    .finally(() => channel.close());
}
