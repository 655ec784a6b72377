import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Status } from "../../src/contract.ts";
import type { Polled } from "../data/api.ts";
import { now } from "../data/live.ts";
import { href } from "../data/route.ts";
import { clockTime, duration, sentence } from "./text.ts";

/** In the order in which they are listed. Each has a shape of its own as well as a colour. */
export const STATUSES: readonly Status[] = [
  "Running",
  "Provisioned",
  "Provisioning",
  "Pending",
  "Maintenance",
  "Paused",
  "Off",
  "Failed",
  "Missing",
  "Retired",
];

/** The states of racks, operations, rollouts and jobs borrow the marks of switches. */
const LIKE: Record<string, Status> = {
  ready: "Running",
  succeeded: "Running",
  completed: "Running",
  running: "Provisioning",
  discovering: "Provisioning",
  validating: "Provisioned",
  maintenance: "Maintenance",
  error: "Failed",
  failed: "Failed",
  stopped: "Failed",
  stopping: "Failed",
  paused: "Paused",
  expected: "Missing",
  cancelled: "Retired",
  skipped: "Retired",
  "not-run": "Retired",
  deleting: "Retired",
  retired: "Retired",
};

export const markFor = (word: string): Status => LIKE[word.toLowerCase()] ?? "Pending";

export function Mark({ status }: { status: Status }): VNode {
  return <i class={`mark ${status}`} />;
}

export function Badge({ status, children }: { status: Status; children?: ComponentChildren }): VNode {
  return (
    <span class="badge">
      <Mark status={status} />
      {children ?? status}
    </span>
  );
}

export function WordBadge({ word }: { word: string }): VNode {
  return <Badge status={markFor(word)}>{sentence(word.toLowerCase().replace("-", " "))}</Badge>;
}

export function StateName({ label }: { label: string }): VNode {
  const [top, ...steps] = label.split("/");
  return (
    <span>
      {top}
      {steps.length > 0 && <span class="quiet"> › {steps.join(" › ")}</span>}
    </span>
  );
}

export function Age({ of, suffix = "" }: { of: string | undefined; suffix?: string }): VNode | null {
  if (!of) return null;
  return (
    <time dateTime={of} title={clockTime(of)}>
      {duration(now.value - Date.parse(of))}
      {suffix}
    </time>
  );
}

interface CardProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty">{children}</p>;
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Record<string, (row: Row) => ComponentChildren>;
  keyOf(row: Row): string;
  empty: string;
}

export function Table<Row>({ rows, columns, keyOf, empty }: TableProps<Row>): VNode {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  const all = Object.entries(columns);
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {all.map(([name]) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {all.map(([name, cell]) => (
                <td key={name}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Entries without a value are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(of).filter(([, value]) => value || value === 0);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export const mono = (text: string | undefined): VNode | undefined => (text ? <code>{text}</code> : undefined);

export function labelLinks(labels: Record<string, string>): VNode[] | undefined {
  const pairs = Object.entries(labels).map((pair) => pair.join("="));
  if (pairs.length === 0) return undefined;
  return pairs.map((pair) => (
    <a key={pair} class="tag" href={href("/switches", { q: pair })}>
      {pair}
    </a>
  ));
}

export const rackLink = (id: string): VNode | undefined => (id ? <a href={href("/rack", { id })}>{id}</a> : undefined);

export const switchLink = (id: string, name: string): VNode => <a href={href("/switch", { id })}>{name || id}</a>;

interface HeadingProps {
  title: string;
  /** The views above this one. */
  trail?: ComponentChildren;
  beside?: ComponentChildren;
  /** Its actions. */
  children?: ComponentChildren;
}

export function Heading({ title, trail, beside, children }: HeadingProps): VNode {
  useEffect(() => {
    document.title = `${title} · Signalbox`;
  }, [title]);
  return (
    <div class="heading">
      {trail && <nav aria-label="Breadcrumbs">{trail}</nav>}
      <h1>{title}</h1>
      {beside}
      <div class="actions">{children}</div>
    </div>
  );
}

/** What stands in for data that is not there, or above data that could not be read again. */
export function Reading({ of: { data, error } }: { of: Polled<unknown> }): VNode | null {
  if (!error) return data ? null : <Empty>Loading…</Empty>;
  return (
    <p class="problem" role="alert">
      {data && "What is shown may be out of date. "}
      {sentence(error)}
    </p>
  );
}
