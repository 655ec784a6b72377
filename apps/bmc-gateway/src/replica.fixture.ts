// A gateway as a process of its own, for tests that send it signals.
import { runService } from "@signalbox/service";
import { main } from "./index.ts";

await runService("bmc-gateway", JSON.parse(process.env.TEST_SETTINGS), main);
process.disconnect();
