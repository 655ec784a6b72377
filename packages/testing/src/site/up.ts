import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, connect, NoSiteError, readSite, type Site } from "@signalbox/client";
import { awaitFrom, type CliProcess, type CliResult } from "./cli.ts";

export interface SiteJson extends Site {
  metrics: Record<string, string[]>;
  simulator?: string;
}

export interface RunningSite {
  supervisor: CliProcess;
  client: Client;
  /** site.json as it is now. */
  describe(): Promise<SiteJson>;
  /** Signals a process that site.json names, and resolves once another serves in its place. */
  replace(name: string, signal: NodeJS.Signals, replica?: number): Promise<void>;
  stop(signal?: NodeJS.Signals): Promise<CliResult>;
}

/** Waits for the site.json of an `up` or `demo` that was started on the folder `data`. */
export async function whenServing(supervisor: CliProcess, data: string): Promise<RunningSite> {
  const describe = (): Promise<SiteJson> => readSite(data) as Promise<SiteJson>;
  const { api, certs } = await awaitFrom(supervisor, async () => {
    const site = await describe().catch((error: unknown) => {
      if (!(error instanceof NoSiteError)) throw error;
    });
    return site?.pids.supervisor?.[0] === supervisor.pid ? site : undefined;
  });
  const pem = (name: string): Buffer => readFileSync(join(certs as string, name));
  const tls = certs
    ? { ca: pem("ca.crt"), cert: pem("tls.crt"), key: pem("tls.key"), serverName: "localhost" }
    : undefined;
  const client = connect({ address: api, tls, requester: "test" });
  return {
    supervisor,
    client,
    describe,
    async replace(name, signal, replica = 0): Promise<void> {
      const before = (await describe()).pids[name] ?? [];
      const pid = before[replica];
      if (pid === undefined) throw new Error(`site.json names no process of ${name}`);
      process.kill(pid, signal);
      await awaitFrom(supervisor, async () => (await describe()).pids[name]?.find((each) => !before.includes(each)));
    },
    stop(signal): Promise<CliResult> {
      client.close();
      return supervisor.stop(signal);
    },
  };
}
