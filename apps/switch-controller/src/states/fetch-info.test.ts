import { BRING_UP } from "@signalbox/model";
import { NO_MANAGER, scenarios } from "../scenario.fixture.ts";

const ends = "Validating/ValidationComplete";
const KNOWN = { slotNumber: 9, trayIndex: 8 };

scenarios(
  { state: BRING_UP.FetchInfo, ...KNOWN },
  {
    "S27 slot and tray are saved": { ends, record: { slotNumber: 3, trayIndex: 0 } },
    "S27 an empty answer stores nulls": {
      replies: { getPlacement: { problem: "" } },
      ends,
      record: { slotNumber: null, trayIndex: null },
    },
    "S27 a failed lookup leaves what was known": {
      replies: { getPlacement: { problem: "down" } },
      ends,
      record: KNOWN,
    },
    "S27 no rack": { given: { record: { rackId: null } }, ends, calls: [], record: KNOWN },
    "S27 no component manager": { given: { policy: NO_MANAGER }, ends, calls: [] },
  },
);
