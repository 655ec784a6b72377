import type { z } from "zod";

/** The switch that a document is being applied to. */
export interface Owner {
  name: string;
  serialNumber: string;
  rackId: string | null;
}

/** What the API knows of a kind. What it does to a switch is in the config controller. */
export interface KindDefinition<Spec extends object = object> {
  /** Gives the one spelling that is stored. */
  spec: z.ZodType<Spec>;
  /** What the spec manages. Two resources of a kind on one switch may not manage the same. */
  manages(spec: Spec): string[];
  /** Fields that may hold placeholders, and whose value no two switches of a document may share. */
  personal?: string[];
  /** The kind cannot work at a site whose backend does not install certificates. */
  needsCertificates?: boolean;
}
