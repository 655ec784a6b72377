import type { VNode } from "preact";
import { BOXES, lines, SIZE, stepsOf } from "./diagram-layout.ts";
import { Card } from "./parts.tsx";
import { topState } from "./text.ts";

const LINES = lines();

/** `history` is the labels of the states that the switch has been in, oldest first. */
export function Diagram({ state, history }: { state: string; history: string[] }): VNode {
  const here = topState(state);
  const visited = history.map(topState);
  const taken = new Set(visited.map((to, index) => `${visited[index - 1]}>${to}`));
  const steps = stepsOf(here);
  return (
    <Card title="State" aside={<span class="quiet">Bold lines are those that this switch has taken</span>}>
      <div class="scrolls">
        <svg class="diagram" viewBox={`0 0 ${SIZE.width} ${SIZE.height}`} role="img" aria-label={`In ${here}`}>
          {["open", "taken"].map((id) => (
            <marker
              key={id}
              id={id}
              markerUnits="userSpaceOnUse"
              markerWidth="8"
              markerHeight="8"
              refX="8"
              refY="4"
              orient="auto"
            >
              <path d="M0 0L8 4L0 8z" />
            </marker>
          ))}
          {LINES.map(({ pair, path, isDetour }) => {
            const kind = taken.has(pair) ? "taken" : "open";
            return (
              <path
                key={pair}
                class={`line ${kind} ${isDetour ? "detour" : ""}`}
                d={path}
                marker-end={`url(#${kind})`}
              />
            );
          })}
          {Object.entries(BOXES).map(([name, box]) => (
            <g key={name} class={name === here ? `here in${name}` : visited.includes(name) ? "visited" : ""}>
              <rect {...box} rx="8" />
              <text x={box.x + box.width / 2} y={box.y + box.height / 2}>
                {name === here ? `● ${name}` : name}
              </text>
            </g>
          ))}
        </svg>
      </div>
      {steps.length > 1 && (
        <ol class="steps" aria-label={`The steps of ${here}`}>
          {steps.map((step) => (
            <li key={step} aria-current={step === state ? "step" : undefined}>
              {step.split("/").slice(1).join(" › ")}
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
