export { type Problem, parseDocument, parseSpec, type ResourceDocument } from "./document.ts";
export type { Owner } from "./kind.ts";
export { durationMs } from "./kinds/certificate-renewal.ts";
export { KIND_NAMES, KINDS, type KindName, type SpecOf } from "./kinds/index.ts";
