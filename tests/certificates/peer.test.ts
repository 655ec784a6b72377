import { once } from "node:events";
import { connect, createServer } from "node:tls";
import { peerCertificate, whyUnverified } from "@signalbox/certificates";
import { expect, onTestFinished, test } from "vitest";
import { DAY, LOOPBACK, newAuthority, newIdentity, serialOf } from "./certificates.fixture.ts";

test("a server's certificate can be read from one connection again and again", async () => {
  const ca = await newAuthority();
  const identity = await newIdentity(ca, { hosts: LOOPBACK, endsIn: -DAY });
  const server = createServer(identity, (socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const socket = connect({ host: "127.0.0.1", port: server.address().port, ca: ca.cert, rejectUnauthorized: false });
  onTestFinished(() => void socket.destroy());
  await once(socket, "secureConnect");
  for (const _ of ["once", "and again"]) {
    expect(whyUnverified(socket)).toContain("it expired at");
    expect(peerCertificate(socket).serialNumber).toBe(serialOf(identity.cert));
  }
});
