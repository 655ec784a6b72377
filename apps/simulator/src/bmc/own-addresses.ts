// Each BMC at its own address, with a certificate of its own. On the one shared port the tray is named only after the
// handshake, so all BMCs show the same certificate there, and two that swap addresses look less wrong than they are.
import { createServer, type Socket } from "node:net";
import { FaultKind } from "@signalbox/proto/simulator";
import { bmcIdentity, type Identity } from "../certificates.ts";
import { Listener } from "../listener.ts";
import type { World } from "../world.ts";
import { bmcServer } from "./server.ts";

export interface OwnAddresses {
  /** Listens at every address that a BMC has now. */
  follow(): Promise<void>;
  close(): Promise<void>;
}

export function ownAddresses(world: World, shared: Listener, placeholder: Identity): OwnAddresses {
  const server = bmcServer(world, placeholder);
  const listeners = new Map<string, Listener>();
  const identities = new WeakMap<object, Promise<Identity>>();
  const connections = new Map<Socket, { address: string; certificate: object }>();
  const certificateAt = (address: string): object | undefined => world.byBmcIp.get(address)?.bmcCertificate;

  // A connection does not outlive a swap of addresses, or the restart that brings a new certificate.
  server.prependListener("request", () => {
    world.clock.catchUp();
    for (const [socket, { address, certificate }] of connections)
      if (certificateAt(address) !== certificate) socket.destroy();
  });

  async function accept(address: string, socket: Socket): Promise<void> {
    socket.on("error", () => {}).on("close", () => connections.delete(socket));
    world.clock.catchUp();
    const tray = world.byBmcIp.get(address);
    if (!tray || world.isDead(tray) || world.faults.has(FaultKind.BMC_DOWN)) return void socket.destroy();
    const certificate = tray.bmcCertificate;
    connections.set(socket, { address, certificate });
    const identity = identities.get(certificate) ?? bmcIdentity(undefined);
    identities.set(certificate, identity);
    // A connection keeps the context that the server has when it is handed over.
    server.setSecureContext(await identity);
    if (!socket.destroyed) server.emit("connection", socket);
  }

  return {
    async follow() {
      for (const address of world.byBmcIp.keys()) {
        if (listeners.has(address)) continue;
        const listener = new Listener(
          createServer({ noDelay: true }, (socket) => void accept(address, socket)),
          shared.port,
        );
        listeners.set(address, listener);
        await listener.open(address);
      }
    },
    async close() {
      await Promise.all(listeners.values().map((listener) => listener.close()));
    },
  };
}
