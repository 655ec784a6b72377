// The JSON of AttentionEvent in proto/signalbox/v1/events.proto.
import type { Attention, SiteAttention } from "./attention.ts";
import type { EventHeader } from "./health-events.ts";

/** What a subscriber has been told of an object that needs attention. */
export interface AttentionAnswer {
  cause: (Attention | SiteAttention)["cause"];
  code: (Attention | SiteAttention)["code"];
  detail: string;
  since: string;
  suppressed: boolean;
  missing_switches: string[];
}

export interface AttentionEvent extends EventHeader, Partial<AttentionAnswer> {
  needs_attention: boolean;
  previous_cause?: AttentionAnswer["cause"];
}

export function attentionAnswer({ since, isSuppressed, missingSwitches, ...rest }: Attention): AttentionAnswer {
  return { ...rest, since: since.toISOString(), suppressed: isSuppressed, missing_switches: missingSwitches };
}
