import { readFileSync } from "node:fs";
import { join } from "node:path";

export const SERVERS = { postgres: "localhost:5432", nats: "localhost:4222" };

export const identityIn = (folder: string) => ({
  ca: readFileSync(join(folder, "ca.crt")),
  cert: readFileSync(join(folder, "tls.crt")),
  key: readFileSync(join(folder, "tls.key")),
});
