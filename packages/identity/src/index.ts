export { bmcProblem, bmcRequest, bmcSighting, type Problem } from "./bmc.ts";
export { identifyNvos } from "./nvos.ts";
export { judgeSerial, type Verdict } from "./serial.ts";
