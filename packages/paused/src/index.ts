export { type Pausable, whyPaused } from "./paused.ts";
