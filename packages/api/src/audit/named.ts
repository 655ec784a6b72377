// Which switches, racks, operations and rollouts a message names. It goes by the names of fields, so that it serves
// every method of both APIs, and also the summaries that earlier entries hold. Pure.

export interface Named {
  /** In any spelling: ids, names, serial numbers or MACs. */
  switches: string[];
  /** Racks as a whole, with their switches. */
  racks: string[];
  /** Racks that are concerned only through some of their switches. */
  partsOfRacks: string[];
  operations: string[];
  rollouts: string[];
  /** Of expected switches. They name a switch that is gone and that nothing else is known of. */
  serialNumbers: string[];
}

export const NOTHING_NAMED: Named = {
  switches: [],
  racks: [],
  partsOfRacks: [],
  operations: [],
  rollouts: [],
  serialNumbers: [],
};

/** Field names are in lower case here, and have no underscores. */
const KINDS: [keyof Named, RegExp][] = [
  ["switches", /^(switch(es|ids?)?|componentid|(bmc)?mac(s|addr|address|addresses)?)$/],
  ["racks", /^rack(ids?)?$/],
  ["operations", /^operation(id)?$/],
  ["rollouts", /^rollout$/],
  ["serialNumbers", /^switchserialnumber$/],
];
const NARROWS = /^(labelselector|states|phases)$/;
const WRAPPER = /^(ids?|values?)$/;
/** These tell of other objects than the call's own, or hold text that is a caller's choice. */
const ELSEWHERE =
  /^(blocker|nextaction|explanation|attention|cycle|nvosinterfaces|metadata|labels|edit|report|health)$/;
const MAX_DEPTH = 8;

/** `method` tells what a bare `id` at the top is the id of. */
export function namedIn(method: string, ...messages: unknown[]): Named {
  const named = structuredClone(NOTHING_NAMED);
  let isNarrowed = false;

  function visit(value: unknown, field: string, depth: number): void {
    if (!value || depth > MAX_DEPTH || ELSEWHERE.test(field) || ArrayBuffer.isView(value)) return;
    if (typeof value === "string") {
      const kind = KINDS.find(([, pattern]) => pattern.test(field))?.[0];
      if (kind) named[kind].push(value);
      isNarrowed ||= NARROWS.test(field);
    } else if (Array.isArray(value)) for (const item of value) visit(item, field, depth + 1);
    else if (typeof value === "object") {
      const fields = "$case" in value && "value" in value ? { [String(value.$case)]: value.value } : value;
      for (const [key, inner] of Object.entries(fields))
        if (inner) visit(inner, WRAPPER.test(key) ? field : key.replaceAll("_", "").toLowerCase(), depth + 1);
    }
  }

  const subject = /(Operation|Rollout|Rack|Switch)$/.exec(method)?.[1]?.toLowerCase() ?? "";
  for (const message of messages) visit(message, subject, 0);
  return isNarrowed || named.switches.length > 0 ? { ...named, racks: [], partsOfRacks: named.racks } : named;
}

/** The response of a call that reads the whole inventory names every switch, and has done nothing to any. */
export function tellsTargets(method: string): boolean {
  return !method.includes("/GetAll");
}
