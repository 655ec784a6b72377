// One PostgreSQL serves a whole test run. It starts when a test first asks for it, so pure tests never wait for it.
import { once } from "node:events";
import { mkdtempDisposable } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { startPostgres, startWatchdog } from "@signalbox/servers";

export default async function setup(): Promise<() => Promise<void>> {
  // For a run that did not come through ./run, such as an editor's.
  const tools = join(import.meta.dirname, "../../../.tools");
  process.env.PATH = [join(tools, "bin"), process.env.PATH].join(delimiter);
  process.env.NODE_COMPILE_CACHE ??= join(tools, "compile-cache");
  // Tests reach only loopback, and each Node process would parse all of these certificates when it starts.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const cleanUp = new AsyncDisposableStack();
  // A developer's own contexts must neither be changed, nor send a test's command to a real site.
  const { path: contexts } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-contexts-")));
  process.env.SIGNALBOX_CONTEXTS_FILE = join(contexts, "contexts.json");
  delete process.env.SIGNALBOX_CONTEXT;
  // Nor may a test touch what their `check` remembers of real accounts.
  process.env.XDG_STATE_HOME = join(contexts, "state");

  async function start(): Promise<string> {
    const { path } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-postgres-")));
    const watchdog = cleanUp.adopt(await startWatchdog(path), ({ close }) => close());
    const { url, serviceUrls } = cleanUp.adopt(await startPostgres(watchdog, { fsync: false }), ({ stop }) => stop());
    return JSON.stringify({ url, serviceUrls });
  }

  let url: Promise<string> | undefined;
  const postgresProvider = createServer((_request, response) => {
    url ??= start();
    url.then(
      (text) => response.end(text),
      (error: Error) => response.writeHead(500).end(error.message),
    );
  });
  await once(cleanUp.use(postgresProvider).listen(0, "127.0.0.1"), "listening");
  process.env.TEST_POSTGRES_PROVIDER = `http://127.0.0.1:${(postgresProvider.address() as AddressInfo).port}`;
  return () => cleanUp.disposeAsync();
}
