import type { VNode } from "preact";
import { ActionButton } from "../actions/dialog.tsx";
import { resume } from "../actions/switches.tsx";
import { facts, troubles } from "../data/live.ts";
import { href, hrefWith, param } from "../data/route.ts";
import type { TroubleGroup } from "../data/site.ts";
import { Age, Card, Mark } from "../kit/parts.tsx";
import { count, figure, sentence } from "../kit/text.ts";

const GROUPS_AT_FIRST = 4;
const MAX_GROUPS = 200;
const NAMES_SHOWN = 4;

function Group({ group }: { group: TroubleGroup }): VNode {
  const { kind, key, title, summary, advice, since, members, resumable } = group;
  const more = members.length - NAMES_SHOWN;
  return (
    <li>
      <span class="amount">
        <b>{figure(members.length)}</b>
        {count(members.length, kind).replace(/^\S+ /, "")}
      </span>
      <div>
        <h3 title={advice}>{sentence(title)}</h3>
        <p class="quiet">{members.length > 1 ? `For example, ${members[0]?.name}: ${summary}` : sentence(summary)}</p>
        <p class="names">
          {members.slice(0, NAMES_SHOWN).map(({ id, name }) => (
            <a key={id} href={href(`/${kind}`, { id })}>
              {name}
            </a>
          ))}
          {more > 0 && <a href={href("/switches", { cause: key })}>and {figure(more)} more</a>}
        </p>
      </div>
      <span class="quiet">
        {since && (
          <>
            for <Age of={since} />
          </>
        )}
      </span>
      <span>
        {resumable && (
          <ActionButton label={members.length > 1 ? "Resume all…" : "Resume…"} action={() => resume(members)} />
        )}
      </span>
    </li>
  );
}

export function SiteProblems(): VNode {
  return (
    <>
      {facts.value?.problems.map(({ summary, advice }) => (
        <section key={summary} class="explained bad">
          <p class="flag">The site needs a person</p>
          <p class="summary">{sentence(summary)}</p>
          <p>{sentence(advice)}</p>
        </section>
      ))}
    </>
  );
}

export function Attention(): VNode | null {
  const groups = troubles.value;
  if (groups.length === 0) {
    if (facts.value?.problems.length) return null;
    return (
      <p class="card calm">
        <Mark status="Running" /> Nothing needs a person.
      </p>
    );
  }
  const showsAll = param("causes") === "all";
  const totals = [...Map.groupBy(groups, ({ kind }) => kind)].map(([kind, those]) =>
    count(
      those.reduce((sum, { members }) => sum + members.length, 0),
      kind,
    ),
  );
  const aside = (
    <>
      <span class="quiet grows">
        {totals.join(" and ")}, for {count(groups.length, "cause")}
      </span>
      {groups.length > GROUPS_AT_FIRST && (
        <a href={hrefWith({ causes: showsAll ? "" : "all" })}>{showsAll ? "Show fewer" : "Show all causes"}</a>
      )}
    </>
  );
  return (
    <Card title="Needs a person" aside={aside}>
      <ul class="troubles">
        {groups.slice(0, showsAll ? MAX_GROUPS : GROUPS_AT_FIRST).map((group) => (
          <Group key={`${group.kind} ${group.key}`} group={group} />
        ))}
      </ul>
      {showsAll && groups.length > MAX_GROUPS && <p class="empty">These are the {MAX_GROUPS} most common.</p>}
    </Card>
  );
}
