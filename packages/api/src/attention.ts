// What needs a person in the whole site, by cause (X37).
import {
  describeAttention,
  describeSiteAttention,
  groupByCause,
  type OutageCode,
  type SiteAttention,
  type Troubled,
} from "@signalbox/model";
import type { AttentionGroup, AttentionServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { findTroubled } from "@signalbox/store";
import type { ApiContext } from "./context.ts";
import type { DependencyCheck } from "./dependencies.ts";
import { judgeSite } from "./site-attention.ts";

const MOST_GROUPS = 200;
const MOST_EXAMPLES = 10;

/** A database that takes no writes may still be read. */
const READABLE: (string | undefined)[] = [undefined, "databaseReadOnly", "databaseFull"] satisfies (
  | OutageCode
  | undefined
)[];

function siteGroup(problem: SiteAttention): AttentionGroup {
  return { kind: "site", since: undefined, ...problem, ...describeSiteAttention(problem), count: 1, examples: [] };
}

function objectGroup(alike: Troubled[]): AttentionGroup {
  const { kind, attention } = alike[0] as Troubled;
  const { cause, code, detail, since } = attention;
  const examples = alike
    .slice(0, MOST_EXAMPLES)
    .map((one) => ({ ...one, rackId: one.rackId ?? "", missingSwitches: one.attention.missingSwitches }));
  const summary = describeAttention(kind, attention);
  return { kind, cause, code, detail, since, count: alike.length, summary, advice: "", examples };
}

export function attentionHandlers(
  context: ApiContext,
  check: DependencyCheck,
): RpcHandlers<typeof AttentionServiceService> {
  return {
    async getAttention() {
      const site = await judgeSite(context, check);
      const incomplete = !READABLE.includes(site.find(({ detail }) => detail === "postgres")?.code);
      const troubled = incomplete ? [] : await findTroubled(context.db, context.settings);
      const groups = groupByCause(troubled)
        .slice(0, MOST_GROUPS - site.length)
        .map(objectGroup);
      const { leaks = [], others = [] } = Object.groupBy(groups, ({ cause }) =>
        cause === "leak" ? "leaks" : "others",
      );
      const switches = troubled.filter(({ kind }) => kind === "switch").length;
      return {
        switches,
        racks: troubled.length - switches,
        siteProblems: site.length,
        groups: [...leaks, ...site.map(siteGroup), ...others],
        incomplete,
      };
    },
  };
}
