// The `sim` commands that make a switch unwell.
import { CliError } from "@signalbox/cli/kit/errors";
import { type ChangeHealthRequest, DetectorMode, type HealthState, Heat, Observer } from "@signalbox/proto/simulator";
import { typedName } from "./kinds.ts";
import { report, type SimSession, withSimulator } from "./session.ts";

type Change = Partial<ChangeHealthRequest>;

interface DetectorOptions {
  detector?: string;
  seenBy?: "bmc" | "nvue";
}

const MODES: Record<string, Change> = {
  working: { mode: DetectorMode.WORKING, hasDetectors: true },
  disabled: { mode: DetectorMode.DISABLED },
  unreadable: { mode: DetectorMode.UNREADABLE },
  absent: { hasDetectors: false },
};

function detectors({ detector, seenBy }: DetectorOptions): Change {
  return { detector, seenBy: seenBy && { bmc: Observer.BMC, nvue: Observer.NVUE }[seenBy] };
}

async function change({ options, args: [name], simulator, macOf }: SimSession<unknown>, what: Change): Promise<void> {
  const bmcMac = await macOf(name);
  await simulator.changeHealth({ ...what, bmcMac });
  const { health } = await simulator.getSwitch(bmcMac);
  report(options, health, `${name}: ${describeHealth(health)}.`);
}

export function describeHealth(health: HealthState | undefined): string {
  const { heat = {}, detectors = [], withoutDetectors = [], portsDown = 0 } = health ?? {};
  const byCondition = Map.groupBy(detectors, ({ wet, mode, seenBy }) => {
    const words = [wet && "wet", mode !== DetectorMode.WORKING && typedName(mode)].filter(Boolean);
    return `${words.join(" and ")} for ${observerName(seenBy)}`;
  });
  const troubles = [
    ...Object.entries(heat).map(([sensor, level]) => `${sensor} ${typedName(level)}`),
    ...[...byCondition].map(([condition, all]) => `${all.map(({ name }) => name).join(", ")} ${condition}`),
    ...withoutDetectors.map((observer) => `no detectors for ${observerName(observer)}`),
    ...(portsDown > 0 ? [`NVLink ports down: ${portsDown}`] : []),
  ];
  return troubles.join("; ") || "cool and dry, with every port up";
}

const observerName = (observer: Observer): string => (observer === Observer.BMC ? "the BMC" : "NVUE");

export const setHeat = withSimulator<{ sensor?: string }>((session) => {
  const heat = Object.values(Heat).find((level) => typedName(level) === session.args[1]);
  return change(session, { heat, sensor: session.options.sensor });
});

export const leak = withSimulator<DetectorOptions>((session) =>
  change(session, { ...detectors(session.options), wet: true }),
);

export const dry = withSimulator<DetectorOptions>((session) =>
  change(session, { ...detectors(session.options), wet: false }),
);

export const setDetectors = withSimulator<DetectorOptions>((session) => {
  const [, mode = ""] = session.args;
  if (mode === "absent" && session.options.detector)
    throw new CliError("detectors are absent all together, or not at all");
  return change(session, { ...detectors(session.options), ...MODES[mode] });
});

export const setPortsDown = withSimulator((session) => change(session, { portsDown: Number(session.args[1]) }));

export const setPower = withSimulator(async ({ options, args: [name, power], simulator, macOf }) => {
  await simulator.changeSwitch({ bmcMac: await macOf(name), powerOn: power === "on" });
  report(options, { power }, `${name} is ${power}, and nobody has been told.`);
});
