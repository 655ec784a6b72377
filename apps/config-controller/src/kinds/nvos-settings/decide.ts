// A first application, drift and a reimage are all one case: the switch differs from the spec.
import { SwitchFault } from "@signalbox/nvue";
import { ask, drifted, faulted, type KindFacts, type ResourceDecision, report } from "../../kind.ts";
import { difference, differing, editsFor, keysOf, pathsOf, type Setting, type Spec } from "./tree.ts";

interface Details {
  /** The last write, and the settings that it changed. */
  written_at: string;
  written: Setting[];
}

export function nvosSettings(facts: KindFacts<Spec, Details>): ResourceDecision {
  const { spec, wasReady, knownDrift, nextCheckMs, now } = facts;
  const paths = pathsOf(spec);
  const holds = (details?: Details): ResourceDecision =>
    report({ status: "True", reason: "Applied", message: "", details }, nextCheckMs);

  return ask(facts, "readConfig", { paths, withStartup: !wasReady }, ({ applied, startup = applied }) => {
    const written = differing(spec, applied);
    if (written.length === 0 && differing(spec, startup).length === 0) return holds();
    const found = written.map((setting) => difference(spec, setting, applied));
    if (knownDrift && found.some(({ path }) => !knownDrift.some((known) => known.path === path))) return drifted(found);
    const edits = written.flatMap((setting) => editsFor(spec, setting, applied));

    return ask(facts, "writeConfig", { paths, keys: keysOf(spec), edits }, (afterwards) => {
      const left = differing(spec, afterwards);
      if (left.length === 0) return holds({ written_at: now.toISOString(), written });
      return faulted(
        new SwitchFault("ApplyFailed", `the switch took the change, but still differs in ${left.join(", ")}`),
      );
    });
  });
}
