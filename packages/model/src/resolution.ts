/** An operator's answer to a step that cannot settle itself (X06). */
export interface Resolution {
  choice: "happened" | "again" | "waive";
  by: string;
}
