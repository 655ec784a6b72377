import { HealthReport } from "@signalbox/proto/health";

export const anAlert = (id: string, rest = {}) => ({
  id,
  message: `${id} is unwell`,
  classifications: ["Hardware"],
  ...rest,
});

export const aReport = (source: string, alerts = [], rest = {}) => HealthReport.create({ source, alerts, ...rest });

/** The four methods that forge.Forge has for both kinds, and the record's status. */
export function forgeHealth({ forge }, kind: "Switch" | "Rack", id: string) {
  const key = `${kind.toLowerCase()}Id`;
  const own = { [key]: id ? { id } : undefined };
  const ids = { [`${key}s`]: [{ id }] };
  return {
    insert: (report, mode = "Merge") =>
      forge[`insert${kind}HealthReport`]({ ...own, healthReportEntry: { report, mode } }),
    remove: (source: string) => forge[`remove${kind}HealthReport`]({ ...own, source }),
    list: async () => (await forge[`list${kind}HealthReports`](own)).healthReportEntries,
    history: async (times = {}) =>
      (await forge[`find${kind}HealthHistories`]({ ...ids, ...times })).histories[id]?.records ?? [],
    status: async () =>
      (kind === "Switch" ? (await forge.findSwitchesByIds(ids)).switches : (await forge.findRacksByIds(ids)).racks)[0]
        .status,
  };
}
