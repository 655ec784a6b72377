import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Actions } from "../actions/dialog.tsx";
import { person } from "../data/http.ts";
import { isLoaded, staleness } from "../data/live.ts";
import { param, path } from "../data/route.ts";
import { Age } from "../kit/parts.tsx";
import { LoginView } from "./login.tsx";
import { OperationsView } from "./operations.tsx";
import { RackView } from "./rack.tsx";
import { RolloutsView, RolloutView } from "./rollouts.tsx";
import { SiteView } from "./site.tsx";
import { SwitchView } from "./switch.tsx";
import { SwitchesView } from "./switches.tsx";
import { TopBar } from "./top-bar.tsx";

const VIEWS: Record<string, (props: { id: string }) => VNode> = {
  "/switches": SwitchesView,
  "/switch": SwitchView,
  "/rack": RackView,
  "/rollouts": RolloutsView,
  "/rollout": RolloutView,
  "/operations": OperationsView,
};

function Staleness(): VNode | null {
  if (!staleness.value) return null;
  const { reason, since } = staleness.value;
  return (
    <p class="staleness">
      <strong role="alert">{isLoaded.value ? "This data is stale." : "There is no data yet."}</strong>{" "}
      {isLoaded.value && (
        <>
          It was current <Age of={new Date(since).toISOString()} suffix=" ago." />
        </>
      )}{" "}
      {reason}
    </p>
  );
}

export function App(): VNode {
  const main = useRef<HTMLElement>(null);
  const View = VIEWS[path.value] ?? SiteView;
  const id = param("id");
  // The link that was followed is gone, so the keyboard goes on from the new view.
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [View, id]);
  if (!person.value) return <LoginView />;
  return (
    <>
      <div class="pinned">
        <TopBar />
        <Staleness />
      </div>
      <main ref={main} tabIndex={-1}>
        <View key={id} id={id} />
      </main>
      <Actions />
    </>
  );
}
