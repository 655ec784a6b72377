import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { hashiCorpBackend } from "./backend.ts";
import { createClient } from "./client.ts";

const TOKEN = "hvs.a-token-of-the-vault";

test("an error that quotes the request loses the token and the password", async () => {
  await using server = createServer(async (request, response) => {
    if (request.url.includes("lookup-self")) return void response.writeHead(403).end();
    const body = await text(request);
    const errors = [`token ${request.headers["x-vault-token"]}`, Buffer.from(body).toString("base64"), body];
    response.writeHead(500).end(JSON.stringify({ errors }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const client = createClient({ origin, mount: "secret", login: { kind: "token", token: async () => TOKEN } });
  onTestFinished(client.close);

  const writing = hashiCorpBackend(client, "secret").write(
    new Map([["a", { username: "root", password: 'a  "b" c' }]]),
  );
  await expect(writing).rejects.toThrow(/: token \[redacted]; \[redacted]; .*"root","password":"\[redacted]"/);
});
