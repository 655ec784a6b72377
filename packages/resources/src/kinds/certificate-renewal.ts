import { z } from "zod";
import type { KindDefinition } from "../kind.ts";
import { fields } from "../values.ts";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const NOT_A_DURATION = "must be a whole number and one of d, h, m or s, such as 30d";

export function durationMs(duration: string): number {
  return Number.parseInt(duration, 10) * UNIT_MS[duration.at(-1) as keyof typeof UNIT_MS];
}

const spec = fields({
  renew_before: z
    .string(NOT_A_DURATION)
    .trim()
    .toLowerCase()
    .regex(/^[1-9]\d{0,7}[dhms]$/, NOT_A_DURATION)
    .optional(),
});

export const certificateRenewal: KindDefinition<z.output<typeof spec>> = {
  spec,
  manages: () => ["the certificate"],
  needsCertificates: true,
};
