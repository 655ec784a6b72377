// A report for people. Its length grows with the kinds of fault, and not with the site. Pure.
import { table } from "@signalbox/cli/kit/output";
import { count, someOf } from "@signalbox/cli/kit/text";
import type { CheckSeverity } from "@signalbox/model";
import { PARTS, type Report, type ReportedFinding, type TrayReport } from "./report.ts";
import { describeSend } from "./sends.ts";

const MOST = { messages: 3, names: 3, racks: 8, width: 110 };
const HEADINGS: Record<CheckSeverity, string> = { mistake: "Mistake", warning: "Warning", unchecked: "Not checked" };

function describeGroup(alike: ReportedFinding[]): string[] {
  const { severity, part, code, kind, advice } = alike[0] as ReportedFinding;
  const byMessage = [...Map.groupBy(alike, ({ message }) => message)];
  const lines = byMessage.slice(0, MOST.messages).map(([message, same]) => {
    const subjects = same.flatMap(({ subject }) => subject ?? []);
    return subjects.length > 0 ? `${someOf(subjects, MOST.names)}: ${message}` : message;
  });
  const rest = byMessage.slice(MOST.messages).flatMap(([, same]) => same).length;
  return [
    `${HEADINGS[severity]}: ${PARTS[part]}, ${kind ?? code}${alike.length > 1 ? ` (${alike.length})` : ""}`,
    ...[...lines, ...(rest > 0 ? [`and ${rest} more, which --json lists`] : []), `Do: ${advice}`].map(
      (line) => `  ${line}`,
    ),
  ];
}

/** Breaks a list only after one of its semicolons. */
function wrapped(list: string): string[] {
  return Array.from(list.matchAll(new RegExp(`\\S.{0,${MOST.width}}(;|$)`, "g")), ([line]) => line);
}

function describeSends(trays: TrayReport[]): string[] {
  const alike = Map.groupBy(trays, ({ sends, heldBy }) => {
    const calls = sends.map(describeSend).join("; ") || "nothing";
    return heldBy ? `nothing until ${heldBy} is changed, and then: ${calls}` : calls;
  });
  const lines = [...alike].flatMap(([sends, same]) => {
    const names = same.map(({ name }) => name);
    return [
      `  To ${count(same.length, "tray")} (${someOf(names, MOST.names)}):`,
      ...wrapped(sends).map((line) => `    ${line}`),
    ];
  });
  return lines.length > 0 ? ["An import would send", ...lines] : [];
}

/** It comes last, where the eye rests. */
function warnOfService({ findings, trays }: Report): string[] {
  const alike = findings.filter(({ code }) => code === "inService");
  const shown = new Set(trays.flatMap(({ name, signsOfService }) => (signsOfService?.length ? name : [])));
  const first = alike.find(({ subject = "" }) => shown.has(subject)) ?? alike[0];
  if (!first) return [];
  const names = new Set(alike.map(({ subject }) => subject));
  const racks = [...new Set(trays.flatMap(({ name, rackId }) => (names.has(name) && rackId) || []))];
  const lines = [
    `IN SERVICE: an import would interrupt the work on ${count(alike.length, "tray")}${racks.length > 0 ? `, in ${someOf(racks, MOST.racks)}` : ""}`,
    `${first.subject}: ${first.message}`,
    `Do: ${first.advice}`,
  ];
  return lines.map((line) => `!!! ${line}`);
}

function verdict({ findings }: Report): string {
  const of = (wanted: CheckSeverity): number => findings.filter(({ severity }) => severity === wanted).length;
  const unchecked = of("unchecked") > 0 ? `, ${of("unchecked")} not checked` : "";
  return `${count(of("mistake"), "mistake")}, ${count(of("warning"), "warning")}${unchecked}. Nothing was changed.`;
}

export function screenOf(report: Report): string[] {
  const parts = table(report.parts, {
    PART: ({ part }) => PARTS[part],
    RESULT: ({ status }) => status,
    "LOOKED AT": ({ summary }) => summary,
  });
  const others = report.findings.filter(({ code }) => code !== "inService");
  const groups = [...Map.groupBy(others, ({ part, code, kind }) => `${part} ${code} ${kind}`).values()];
  const blocks = [parts, groups.flatMap(describeGroup), describeSends(report.trays), warnOfService(report)];
  return [...blocks.flatMap((lines) => (lines.length > 0 ? [...lines, ""] : [])), verdict(report)];
}
