// A gateway as a process of its own, for tests that send it signals.
import { runService, startService } from "@signalbox/service";
import { main } from "./index.ts";

const settings = JSON.parse(process.env.TEST_SETTINGS);
await runService("bmc-gateway", settings, () => startService("bmc-gateway", settings, main));
process.disconnect();
