import { mkdtempDisposable, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { expect, test } from "vitest";
import { connectionConfig } from "./database-tls.ts";

test("each new connection gets the certificates in use and the URL's mode, and reads no file", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-database-tls-"));
  const file = join(folder.path, "any.pem");
  await writeFile(file, "on disk");
  let inUse = "first";
  const tls = {
    get cert() {
      return `${inUse} certificate`;
    },
    get key() {
      return `${inUse} key`;
    },
  };
  const url = `postgres://localhost/site?sslmode=no-verify&sslnegotiation=direct&sslcert=${file}&sslkey=${file}`;
  const { options } = new pg.Pool(connectionConfig(url, tls));
  await rm(file);
  for (inUse of ["first", "renewed"]) {
    const { ssl, sslNegotiation } = new pg.Client(options);
    expect([ssl.cert, ssl.key, ssl.rejectUnauthorized]).toEqual([`${inUse} certificate`, `${inUse} key`, false]);
    expect(sslNegotiation).toBe("direct");
  }
});
