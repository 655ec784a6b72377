import { expect, test } from "vitest";
import { settingsFrom } from "./load.ts";
import { withoutSecrets } from "./without-secrets.ts";

const shown = (file: object) => JSON.parse(JSON.stringify(withoutSecrets(settingsFrom(file, "site.toml").settings)));

test("no secret is shown, wherever a site file can hold one", () => {
  const settings = shown({
    sitename: "hall-2",
    database_url: "postgres://site:SECRET@db-1:5432,db-2/site?password=SECRET",
    rack_management_enabled: { token: "SECRET" },
    site_explorer: { bmc_proxy_login: "SECRET" },
    rms: { api_url: "https://user:SECRET@rms.example:8801" },
    rack_profiles: {
      NVL72: {
        attributes: { licence: "SECRET" },
        firmware_object: { url: "https://files.example/SECRET/manifest.json?signature=SECRET" },
        rack_capabilities: { switch: { count: 9 }, compute: { key: "SECRET" } },
      },
    },
    signalbox: {
      database: { direct_url: "postgres://site:SEC@RET@db-1/site" },
      nats: { url: "tls://nats.example:4222", user: "api", password: "SECRET", events: { password: "SECRET" } },
    },
  });

  expect(JSON.stringify(settings)).not.toMatch(/SEC|RET/);
  expect(settings).toMatchObject({
    sitename: "hall-2",
    database_url: "postgres://db-1:5432,db-2/[redacted]",
    rms: { api_url: "https://rms.example:8801", enforce_tls: true },
    rack_profiles: { NVL72: { attributes: { licence: "[redacted]" }, rack_capabilities: { switch: { count: 9 } } } },
    signalbox: {
      nats: { url: "tls://nats.example:4222", user: "api", password: "[redacted]" },
      explorer: { interval: 300_000 },
    },
  });
});

test("an address whose host is uncertain shows only its scheme", () => {
  expect(shown({ rms: { api_url: "https://rms.example/?key=a@b" } }).rms.api_url).toBe("https://[redacted]");
});
