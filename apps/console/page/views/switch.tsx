import type { Switch } from "@signalbox/proto/api";
import type { VNode } from "preact";
import { ActionButton } from "../actions/dialog.tsx";
import { abandon } from "../actions/operations.tsx";
import { pause, unpause } from "../actions/plain.tsx";
import { upgrade } from "../actions/racks.tsx";
import { decommission, power, renewCertificate, resume } from "../actions/switches.tsx";
import { call, type Json, usePoll } from "../data/api.ts";
import { site } from "../data/live.ts";
import { Diagram } from "../kit/diagram.tsx";
import { Explained } from "../kit/explanation.tsx";
import { Age, Badge, Card, Empty, Facts, Heading, labelLinks, mono, Reading, rackLink } from "../kit/parts.tsx";
import { sentence } from "../kit/text.ts";
import { Timeline } from "../kit/timeline.tsx";
import { Configuration } from "./configuration.tsx";
import { Operations } from "./operations.tsx";
import { Versions } from "./versions.tsx";

type Shown = Json<Switch>;

function SwitchActions({ of }: { of: Shown }): VNode {
  const { id, name, rackId, pause: paused } = of;
  const next = of.explanation?.nextAction;
  const pauseSwitch = () =>
    pause(
      name,
      "Nothing is sent to the switch until it is unpaused. A job that is under way goes on.",
      async (reason) => (await call("pauseSwitch", { switch: id, reason, expected: {} })).inFlight,
    );
  return (
    <>
      {next?.kind === "abandon-operation" && (
        <ActionButton
          label="Abandon the job…"
          action={() => abandon(next.operationId ?? "", `Abandon the job of ${name}`)}
          primary
        />
      )}
      {next?.kind === "resume" && <ActionButton label="Resume…" action={() => resume([of])} primary />}
      {paused ? (
        <ActionButton
          label="Unpause…"
          action={() => unpause(name, paused, (expected) => call("unpauseSwitch", { switch: id, expected }))}
          primary
        />
      ) : (
        <ActionButton label="Pause…" action={pauseSwitch} />
      )}
      {!/^(Decommissioning|Deleting)/.test(of.state) && (
        <>
          <ActionButton label="Power…" action={() => power(of, of.powerState === "off")} />
          <ActionButton label="Renew certificate…" action={() => renewCertificate(of)} />
          {rackId && <ActionButton label="Upgrade…" action={() => upgrade(rackId, of)} />}
          <ActionButton label="Decommission…" action={() => decommission(of)} needs="admin" />
        </>
      )}
    </>
  );
}

function Details({ of }: { of: Shown }): VNode {
  const port = (mac: string, ip: string): VNode | undefined => mono([mac, ip].filter(Boolean).join("\n"));
  return (
    <Card title="Details">
      <Facts
        of={{
          Phase: of.phase,
          Usable: of.usable ? "Yes" : "No",
          Power: of.powerState && (
            <>
              {sentence(of.powerState)}{" "}
              <span class="quiet">
                · read <Age of={of.observedAt} suffix=" ago" />
              </span>
            </>
          ),
          Rack: rackLink(of.rackId),
          Slot: of.slotNumber,
          Tray: of.trayIndex,
          Role: of.isPrimary && "Primary of its rack",
          Serial: mono(of.serialNumber),
          BMC: port(of.bmcMac, of.bmcIp),
          NVOS: port(of.nvosMac, of.nvosIp),
          Description: of.description,
          Labels: labelLinks(of.labels),
          Id: mono(of.id),
        }}
      />
    </Card>
  );
}

function Conditions({ of }: { of: Shown }): VNode {
  const entries = of.conditions.map(({ type, status, message, lastTransitionTime }) => [
    type,
    <span key={type}>
      {status}{" "}
      <span class="quiet">
        for <Age of={lastTransitionTime} />
      </span>
      <small>{sentence(message)}</small>
    </span>,
  ]);
  return (
    <Card title="Conditions">
      <Facts of={Object.fromEntries(entries)} />
    </Card>
  );
}

function Findings({ of }: { of: Shown }): VNode {
  const notes = [
    ...of.findings.map(({ step, message }) => [step, message]),
    ...of.skippedSteps.map(({ step, reason }) => [`${step} was skipped`, reason]),
  ];
  return (
    <Card title="Findings">
      {notes.length === 0 && <Empty>There are none.</Empty>}
      <ul class="notes">
        {notes.map(([step, text = ""]) => (
          <li key={`${step} ${text}`}>
            {step}
            <small>{sentence(text)}</small>
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** `id` is anything by which the API knows a switch, so a URL may also hold a name, a serial number or a MAC. */
export function SwitchView({ id }: { id: string }): VNode {
  const { switches } = site.value;
  const explained = usePoll("explainSwitch", { switch: id }, switches.get(id));
  const found = explained.data?.switch;
  const row = switches.get(found?.id ?? id);
  const history = usePoll("getSwitchHistory", found && { switch: found.id }, found?.stateVersion);
  if (!explained.data) return <Reading of={explained} />;
  const trail = (
    <>
      <a href="/">Site</a>
      {rackLink(found?.rackId ?? row?.rack ?? "")}
    </>
  );
  return (
    <>
      <Heading title={found?.name || row?.name || id} trail={trail} beside={row && <Badge status={row.status} />}>
        {found && <SwitchActions of={found} />}
      </Heading>
      <Reading of={explained} />
      <Explained of={explained.data.explanation} state={found?.state} />
      {found && <Diagram state={found.state} history={history.data?.entries.map(({ state }) => state) ?? []} />}
      <div class="columns">
        <div>
          <Configuration of={found?.id ?? id} trigger={row} />
          {found && <Timeline history={history} />}
          <Operations query={{ switch: id }} trigger={row} />
        </div>
        {found ? (
          <div>
            <Details of={found} />
            <Conditions of={found} />
            <Findings of={found} />
            <Versions of={found.versions} />
          </div>
        ) : (
          <Card title="In the inventory">
            <Facts of={{ Serial: mono(row?.serial), "BMC MAC": mono(row?.macs[0]), "BMC IP": mono(row?.ips[0]) }} />
          </Card>
        )}
      </div>
    </>
  );
}
