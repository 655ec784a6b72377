// What the looks at a tray's two ports have in common.
import type { CheckCode, CheckFinding } from "@signalbox/model";
import type { SignOfService } from "@signalbox/nvue";
import type { LoginGuard } from "./login-guard.ts";
import type { Port, Target } from "./targets.ts";

export interface Look {
  findings: CheckFinding[];
  /** Whether the port is waiting for its first password. Absent when that is not known. */
  needsPassword?: "yes" | "no";
  /** Absent when the port did not answer. */
  signs?: SignOfService[];
}

export interface Surroundings {
  guard: LoginGuard;
  hasSiteBmcPassword: boolean;
  /** Whether bring-up can give NVOS its first password (X42). */
  canSetNvosPassword: boolean;
  servesTelemetry(address: string): Promise<boolean>;
  /** The name of another switch that is declared with this serial number. */
  ownerOf(serialNumber: string, except: Target): string | undefined;
}

export const found = (code: CheckCode, message: string): Look => ({ findings: [{ code, message }] });

/** It changes when the tray becomes a switch, since bring-up may give it the very password that it has refused. */
export const trayOf = ({ record, bmcMac }: Target): string => record?.id ?? bmcMac;

export function describeLogin({ isFromVault }: Port, path: string): string {
  return isFromVault ? `the login in the vault at ${path}, which wins over the file's` : "the file's login";
}
