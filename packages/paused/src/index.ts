export { type Device, type Pausable, type Reading, whyDown, whyOutOfService, whyPaused } from "./paused.ts";
