import type { RackManagerService } from "@signalbox/proto/rms";
import type { Handlers } from "../backend.ts";

export type RmsHandlers<Names extends keyof RackManagerService> = Pick<Handlers<RackManagerService>, Names>;
