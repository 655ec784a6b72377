export { type Device, type Pausable, whyDown, whyOutOfService, whyPaused } from "./paused.ts";
