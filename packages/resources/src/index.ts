export { declarationId, declare, type Held, heldAfter, NOT_HELD, revised } from "./declare.ts";
export {
  line,
  type Problem,
  parseDocument,
  parseSpec,
  parseTemplate,
  problemsOf,
  type ResourceDocument,
} from "./document.ts";
export type { Owner } from "./kind.ts";
export { durationMs } from "./kinds/certificate-renewal.ts";
export { isSwitchKind, KIND_NAMES, KINDS, type KindName, type SpecOf } from "./kinds/index.ts";
export { fields, listOf, text } from "./values.ts";
