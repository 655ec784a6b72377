// Asks every tray of the inventory, and works out what its import would send.
import type { Review } from "@signalbox/api/review";
import { openBmcReader } from "@signalbox/bmc-gateway/check";
import { checkTlsFiles, type TlsPaths } from "@signalbox/certificates";
import type { CheckedVault } from "@signalbox/credential-vault/check";
import { type Checked, type CheckFinding, cannot, errorMessage, isFiller } from "@signalbox/model";
import { createConnector, probePort } from "@signalbox/nvue";
import type { Login } from "@signalbox/proto/internal";
import type { Settings } from "@signalbox/service/settings";
import type { Queryable } from "@signalbox/store";
import { lookAtBmc } from "./bmc.ts";
import { bmcFiles, isUnusable, nvueFiles } from "./certificates.ts";
import { type JudgedTray, judgeService } from "./in-service.ts";
import { createLoginGuard } from "./login-guard.ts";
import { found, type Look, type Surroundings } from "./look.ts";
import { openMemory } from "./memory.ts";
import { lookAtNvos } from "./nvos.ts";
import type { TrayReport } from "./report.ts";
import { heldBy, sendsOf } from "./sends.ts";
import { sweep } from "./sweep.ts";
import { hasFirstBmcPassword, readLogins, readStored, type Target, targetsOf } from "./targets.ts";

const NVUE_CONNECT_MS = 30_000;

export interface TrayOptions {
  adopt?: boolean;
  trustNvos?: boolean;
}

export interface CheckedTrays {
  bmcs: Checked;
  nvos: Checked;
  trays: TrayReport[];
}

type Looks = Map<Target, Look>;

function ownersIn({ after }: Review): Surroundings["ownerOf"] {
  const bySerial = Map.groupBy(after.switches.values(), ({ serialNumber }) => serialNumber.toLowerCase());
  return (serialNumber, except) => {
    if (isFiller(serialNumber) || serialNumber.toLowerCase() === except.serialNumber.toLowerCase()) return undefined;
    const [owner] = bySerial.get(serialNumber.toLowerCase()) ?? [];
    return owner && (owner.name || owner.bmcMac);
  };
}

function withoutFiles(targets: Target[], port: string, files: TlsPaths): Looks | undefined {
  if (!isUnusable(checkTlsFiles(files))) return undefined;
  const look = found("notTried", `${port}: it was not asked, since the TLS files for it cannot be used`);
  return new Map(targets.map((target) => [target, look]));
}

async function lookAtBmcs(targets: Target[], settings: Settings, surroundings: Surroundings): Promise<Looks> {
  using reader = openBmcReader(settings);
  return await sweep(targets, { code: "bmcUnreachable", port: "BMC" }, (one) => lookAtBmc(one, reader, surroundings));
}

async function lookAtNvoses(
  targets: Target[],
  settings: Settings,
  surroundings: Surroundings,
  trusts = false,
): Promise<Looks> {
  const { nvue: given } = settings.signalbox;
  const nvue = { ...given, timeout: Math.min(given.timeout, NVUE_CONNECT_MS), tls: trusts ? "unverified" : given.tls };
  using cleanUp = new DisposableStack();
  const opened = await createConnector({ ...settings, signalbox: { ...settings.signalbox, nvue } });
  const connector = cleanUp.adopt(opened, ({ close }) => close());
  return await sweep(targets, { code: "nvosUnreachable", port: "NVOS" }, (one) =>
    lookAtNvos(one, connector, surroundings),
  );
}

function summarise(targets: Target[], looks: Looks, more: CheckFinding[] = []): Checked {
  const findingsOf = (target: Target): CheckFinding[] => looks.get(target)?.findings ?? [];
  const named = new Set(more.map(({ subject }) => subject));
  const good = targets.filter((target) => findingsOf(target).length === 0 && !named.has(target.title)).length;
  const findings = targets.flatMap((target) => findingsOf(target).map((one) => ({ ...one, subject: target.title })));
  return { summary: `${good} of ${targets.length} passed`, findings: [...more, ...findings] };
}

export async function checkTrays(
  review: Review,
  { settings, db, vault }: { settings: Settings; db: Queryable | undefined; vault: CheckedVault },
  { adopt: adopts = false, trustNvos }: TrayOptions,
): Promise<CheckedTrays> {
  const stored = await readStored(db, review);
  const ofVault: CheckFinding[] = [];
  const logins = await readLogins(vault, review, stored).catch((error: unknown) => {
    ofVault.push({
      code: "siteNotRead",
      message: `the files' logins were used, and not the vault's: ${errorMessage(error)}`,
    });
    return new Map<string, Login>();
  });
  const targets = targetsOf(review, stored, logins, settings, adopts);
  const backend = settings.component_manager?.nv_switch_backend;
  const { nmx_t_port: port, probe_timeout } = settings.nvlink_config.switch_reachability;
  const surroundings: Surroundings = {
    guard: createLoginGuard(openMemory()),
    hasSiteBmcPassword: hasFirstBmcPassword(stored, logins),
    canSetNvosPassword: !cannot(backend, "first-password"),
    servesTelemetry: async (host) =>
      (await probePort({ host, port }, settings.signalbox.nvue.proxy, probe_timeout)).kind === "open",
    ownerOf: ownersIn(review),
  };
  const [bmcs, nvos] = await Promise.all([
    withoutFiles(targets, "BMC", bmcFiles(settings)) ?? lookAtBmcs(targets, settings, surroundings),
    withoutFiles(targets, "NVOS", nvueFiles(settings)) ?? lookAtNvoses(targets, settings, surroundings, trustNvos),
  ]);

  const trays = targets.map((target): JudgedTray => {
    const { title: name, bmcMac, rackId, profile, record, retainsPassword, isAdopted, isIngested } = target;
    const sends = sendsOf({
      backend,
      mtlsServices: settings.switch_state_controller.switch_mtls_services,
      skipsBringUp: isAdopted || record !== null,
      isInRack: rackId !== null,
      retainsPassword,
      bmcNeedsPassword: bmcs.get(target)?.needsPassword,
      nvosNeedsPassword: nvos.get(target)?.needsPassword,
      ingestion: isIngested && profile ? { hasManifest: profile.firmware_object !== undefined } : undefined,
    });
    return {
      name,
      bmcMac,
      rackId,
      signsOfService: nvos.get(target)?.signs,
      sends,
      heldBy: sends.length > 0 ? heldBy(settings, record !== null) : undefined,
      isToBeAdopted: isAdopted && !record,
    };
  });
  return {
    bmcs: summarise(targets, bmcs, ofVault),
    nvos: summarise(targets, nvos, judgeService(trays)),
    trays: trays.map(({ isToBeAdopted: _, ...tray }) => tray),
  };
}
