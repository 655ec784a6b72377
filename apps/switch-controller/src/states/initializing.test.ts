import { BRING_UP } from "@signalbox/model";
import { BMC_MAC, NOW, PRIMARY_MAC, SECONDARY_MAC, scenarios } from "../scenario.fixture.ts";

const port = (mac: string, switchId: string | null = null) => ({ mac, switchId });

scenarios(
  { state: BRING_UP.Initializing, phase: "Pending" },
  {
    "S02 a new switch starts to initialize": {
      given: { record: { state: { state: "created" } } },
      ends: "Initializing/WaitForOsMachineInterface",
      record: { phase: "Pending" },
    },
    "S03 no BMC MAC": {
      given: { record: { bmcMac: null } },
      ends: "Error",
      says: "no BMC MAC",
      record: { phase: "Failed", bringUpFailure: { step: "Initializing" } },
    },
    "S03 no expected switch": { given: { expected: null }, ends: "Error", says: BMC_MAC },
    "S04 no NVOS port": { given: { expected: { nvosMacs: [] }, ports: [] }, ends: "Error", says: "no NVOS port" },
    "S04 a port of another switch, and nothing is linked": {
      given: { ports: [port(PRIMARY_MAC), port(SECONDARY_MAC, "sw-2")] },
      ends: "Error",
      says: `${SECONDARY_MAC} belongs to the switch sw-2`,
      linkPorts: [],
    },
    "S05 every discovered port is linked": {
      ends: "Configuring/DisableMtls/Start",
      linkPorts: [PRIMARY_MAC, SECONDARY_MAC],
      record: { phase: "Provisioning" },
    },
    "S05 the primary is enough, and may be ours already": {
      given: { ports: [port(PRIMARY_MAC, "sw-1")] },
      ends: "Configuring/DisableMtls/Start",
      linkPorts: [],
    },
    "S06 a secondary is linked, but does not stand in for the primary": {
      given: { ports: [port(SECONDARY_MAC)] },
      ends: "wait",
      says: PRIMARY_MAC,
      linkPorts: [SECONDARY_MAC],
    },
    "X10 a switch that waits for its port can be deleted": {
      given: { ports: [], record: { deleted: NOW } },
      ends: "Deleting",
    },
  },
);
