import { FaultKind } from "@signalbox/proto/simulator";
import { ownAddresses } from "./bmc/own-addresses.ts";
import { bmcServer } from "./bmc/server.ts";
import { authority, bmcIdentity, mutualTls } from "./certificates.ts";
import { CONTROL_CHANNEL } from "./control/client.ts";
import { addControl } from "./control/service.ts";
import { DhcpClients } from "./dhcp/clients.ts";
import { grpcListener, Listener } from "./listener.ts";
import { Registry } from "./nsm/registry.ts";
import { addNsm } from "./nsm/service.ts";
import { Updates } from "./nsm/updates.ts";
import { nvueServer } from "./nvue/server.ts";
import { Jobs } from "./rms/jobs.ts";
import { addRms } from "./rms/service.ts";
import { World } from "./world.ts";

type Port = "control" | "rms" | "nsm" | "bmc" | "nvue";

const SOCKETS = { traysEach: 18, most: 40 };

export interface SimulatorOptions {
  /** The IPv4 address of every listener; 127.0.0.1 by default. */
  host?: string;
  /** By default each listener takes a free port. */
  ports?: Partial<Record<Port, number>>;
  /** Makes RMS, NSM and NVUE require mTLS. Clients use ca.crt, tls.crt and tls.key from here, which are made if missing. */
  tlsDir?: string;
  /** Each BMC also listens at its own address, on the shared port's number, with a certificate of its own. Linux only. */
  bmcsAtOwnAddresses?: boolean;
  /** About how many switches it will be given. */
  size?: number;
}

export interface Simulator {
  /** Each is "host:port". */
  addresses: Record<Port, string>;
  stop(): Promise<void>;
}

/** Starts a simulator that has no switches yet. */
export async function startSimulator({
  host,
  ports = {},
  tlsDir,
  bmcsAtOwnAddresses,
  size = 1,
}: SimulatorOptions = {}): Promise<Simulator> {
  const world = new World();
  const jobs = new Jobs(world);
  const dhcp = new DhcpClients(world);
  const registry = new Registry(world);
  const nsmState = { registry, updates: new Updates(world, registry) };
  const tls = tlsDir === undefined ? undefined : await mutualTls(tlsDir);

  const rms = grpcListener((server) => addRms(server, world, jobs), { port: ports.rms, tls });
  const nsm = grpcListener((server) => addNsm(server, world, nsmState), { port: ports.nsm, tls });
  const sharedIdentity = await bmcIdentity(tlsDir);
  const sockets = process.platform === "linux" ? Math.min(SOCKETS.most, Math.ceil(size / SOCKETS.traysEach)) : 1;
  const bmc = new Listener(bmcServer(world, sharedIdentity), ports.bmc, sockets);
  const own = bmcsAtOwnAddresses ? ownAddresses(world, bmc, sharedIdentity) : undefined;
  const nvue = new Listener(
    nvueServer(world, tlsDir === undefined ? undefined : await authority(tlsDir)),
    ports.nvue,
    sockets,
  );
  const closable = { [FaultKind.RMS_DOWN]: rms, [FaultKind.NSM_DOWN]: nsm, [FaultKind.BMC_DOWN]: bmc };
  const control = grpcListener(
    (server) => addControl(server, { world, jobs, nsm: nsmState, dhcp, own, ports: closable }),
    {
      port: ports.control,
      options: CONTROL_CHANNEL,
    },
  );

  const listeners = [rms, nsm, bmc, nvue, control];
  const stop = async (): Promise<void> => {
    dhcp.disconnect();
    await Promise.all([...listeners, own].map((listener) => listener?.close()));
  };
  try {
    for (const listener of listeners) await listener.open(host);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    addresses: { control: control.address, rms: rms.address, nsm: nsm.address, bmc: bmc.address, nvue: nvue.address },
    stop,
  };
}
