import type { KindName, SpecOf } from "@signalbox/resources";
import type { Kind } from "../kind.ts";
import { certificateRenewal } from "./certificate-renewal/decide.ts";
import { nvosSettings } from "./nvos-settings/decide.ts";

/** A kind that the API accepts and that is missing here does not compile. */
export const CONTROLLERS: { [Name in KindName]: Kind<SpecOf<Name>> } = {
  NvosSettings: nvosSettings,
  CertificateRenewal: certificateRenewal,
};
