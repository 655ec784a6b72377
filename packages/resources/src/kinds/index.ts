import type { KindDefinition } from "../kind.ts";
import { certificateRenewal } from "./certificate-renewal.ts";
import { nvosSettings } from "./nvos-settings.ts";

const DEFINITIONS = { NvosSettings: nvosSettings, CertificateRenewal: certificateRenewal };

export type KindName = keyof typeof DEFINITIONS;
export type SpecOf<Name extends KindName> =
  (typeof DEFINITIONS)[Name] extends KindDefinition<infer Spec> ? Spec : never;

export const KINDS: Record<KindName, KindDefinition> = DEFINITIONS;
export const KIND_NAMES = Object.keys(KINDS) as KindName[];

export function isSwitchKind(kind: string): kind is KindName {
  return Object.hasOwn(KINDS, kind);
}
