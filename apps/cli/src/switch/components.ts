// forge.Forge answers for many switches at once, with a result for each, in no order.
import type { Switch } from "@signalbox/proto/api";
import { ComponentManagerStatusCode, type ComponentResult, type SwitchIdList } from "@signalbox/proto/forge";
import { enumWords } from "../kit/text.ts";

const IDS_PER_CALL = 1000;

export interface Answered<Answer> {
  record: Switch;
  answer?: Answer;
  /** Empty for a success. */
  error: string;
}

function problem(result: ComponentResult | undefined): string {
  if (!result) return "the API gave no result for this switch";
  if (result.status === ComponentManagerStatusCode.SUCCESS) return "";
  return result.error || enumWords(result.status, "COMPONENT_MANAGER_STATUS_CODE_");
}

export async function askAbout<Answer extends { result?: ComponentResult }>(
  switches: readonly Switch[],
  call: (ids: SwitchIdList) => Promise<Answer[]>,
): Promise<Answered<Answer>[]> {
  const answers = new Map<string | undefined, Answer>();
  for (let start = 0; start < switches.length; start += IDS_PER_CALL) {
    const ids = switches.slice(start, start + IDS_PER_CALL).map(({ id }) => ({ id }));
    for (const answer of await call({ ids })) answers.set(answer.result?.componentId, answer);
  }
  return switches.map((record) => {
    const answer = answers.get(record.id);
    return { record, answer, error: problem(answer?.result) };
  });
}
