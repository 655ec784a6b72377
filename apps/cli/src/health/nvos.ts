// What a switch's NVOS says of its parts.
import type { NvosParts, NvosStatus } from "@signalbox/proto/api";
import { type Columns, details, table } from "../kit/output.ts";
import { timeAndAge } from "../kit/text.ts";

const words = (name: string): string => name.replaceAll("_", " ");

const COLUMNS: Columns<NvosParts> = {
  PART: ({ kind }) => words(kind),
  STATES: ({ counts }) =>
    Object.entries(counts)
      .map(([state, count]) => `${count} ${words(state)}`)
      .join(", "),
  "NOT WELL": ({ unwell }) => unwell.join(", "),
};

export function nvosLines({ readAt, parts, hottestCelsius, gpus, rebootReason }: NvosStatus): string[] {
  const present = parts.filter(({ counts }) => Object.keys(counts).length > 0);
  return [
    ...details({
      "NVOS read": timeAndAge(readAt),
      Hottest: hottestCelsius === undefined ? "" : `${Math.round(hottestCelsius)} °C`,
      GPUs: gpus,
      "Last start": rebootReason,
    }),
    ...(present.length > 0 ? ["", ...table(present, COLUMNS)] : []),
  ];
}
