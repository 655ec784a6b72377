export { bmcProblem, bmcRequest, doubtOf, type Problem } from "./bmc.ts";
export { identifyNvos } from "./nvos.ts";
export { judgeSerial, type Verdict } from "./serial.ts";
