// The jobs that change how a switch is reached: mTLS, certificates, passwords and the factory reset.
import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import { JobError, SwitchService } from "@signalbox/proto/rms";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import { invalid } from "../backend.ts";
import { NVOS_FACTORY_LOGIN, type Tray } from "../tray.ts";
import { attempt, TrayError, type World } from "../world.ts";
import { admit, refusedInBand } from "./admission.ts";
import type { RmsHandlers } from "./handlers.ts";
import type { Jobs, Outcome } from "./jobs.ts";
import {
  failed,
  hostOf,
  lockKey,
  type Node,
  openSsh,
  readNodes,
  requireNodes,
  requireNvue,
  stats,
  whyNoNvue,
} from "./nodes.ts";

const TELEMETRY = "scale_up_fabric_telemetry";
/** Binding one of these enables the cluster, on a switch that should be the primary or not. */
const CLUSTER_SERVICES = ["scale_up_fabric_manager", TELEMETRY];

function serviceNames(services: SwitchService[]): string[] {
  if (services.length === 0) throw invalid("services must not be empty");
  if (services.includes(SwitchService.UNSPECIFIED) || services.includes(SwitchService.UNRECOGNIZED)) {
    throw invalid("services holds an unspecified service");
  }
  return services.map((service) => service.replace("SWITCH_SERVICE_", "").toLowerCase());
}

function unbind(tray: Tray, services: string[]): object[] {
  return services.map((service) => ({
    service,
    status: tray.boundServices.delete(service) ? "cleared" : "already_disabled",
  }));
}

export function securityHandlers(
  world: World,
  jobs: Jobs,
): RmsHandlers<
  | "batchDisableSwitchMtls"
  | "configureSwitchCertificate"
  | "updateSwitchSystemPassword"
  | "batchResetSwitchFactoryDefault"
> {
  /** RMS gives every failure of this job the same code, so only the text tells a refused login from the rest. */
  function disableMtls(node: Node, services: string[]): Outcome {
    const host = hostOf(node);
    const tray = attempt(() => world.reachNvos(host.ip, host));
    const failure = (message: string): Outcome => ({ error: JobError.OTHER, message });
    if (tray instanceof TrayError)
      return failure(tray.reason === "unauthenticated" ? `SSH auth to ${host.ip}: rejected` : tray.message);
    if (tray.nvosLoginExpired) return failure("Your password has expired, and there is no TTY to change it on");
    return { result: { service_results: unbind(tray, services) } };
  }

  function installCertificate(node: Node, services: string[]): Outcome {
    const tray = openSsh(world, node);
    if (!world.settings.secureMode)
      return { result: { mode: "insecure-switch", service_results: unbind(tray, services) } };
    tray.record.certificateImports++;
    const isStale = tray.nvos.certificate && world.faults.strike(FaultKind.RMS_STALE_CERTIFICATE, { trays: [tray] });
    if (services.includes("nvue_api") && !isStale) tray.issueCertificate(world.settings);
    for (const service of services) tray.boundServices.add(service);
    if (services.some((service) => CLUSTER_SERVICES.includes(service))) tray.clusterEnabled = true;
    if (services.includes("nvue_api")) requireNvue(world, tray, node);
    return { result: { services } };
  }

  function setPassword(node: Node, username: string, password: string): Outcome {
    const host = hostOf(node);
    const factory = username === NVOS_FACTORY_LOGIN.username ? [NVOS_FACTORY_LOGIN] : [];
    // Only NVUE takes the logins of the request. Without it, all that RMS tries is the factory's, over SSH.
    const found = world.byNvosIp.get(host.ip);
    const given = found && whyNoNvue(world, found, host) ? [] : [host, { username, password }];
    const tray = world.reachNvos(host.ip, ...given, ...factory);
    if (username !== tray.nvosLogin.username) return { error: JobError.CLIENT_ERROR, message: `no user ${username}` };
    if (!tray.takesPassword(password))
      return { error: JobError.INTERNAL, message: "BAD PASSWORD: it does not meet the hardening rules" };
    tray.setNvosPassword(password);
    return {};
  }

  function factoryReset(node: Node, allowSshFallback: boolean): Outcome {
    const host = hostOf(node);
    const tray = world.reachNvos(host.ip, host, NVOS_FACTORY_LOGIN);
    if (!allowSshFallback || tray.nvosLogin.username !== NVOS_FACTORY_LOGIN.username) requireNvue(world, tray, node);
    tray.resetNvos(world.clock.now);
    return {};
  }

  return {
    batchDisableSwitchMtls(request) {
      const nodes = requireNodes(world, request.nodes);
      const services = serviceNames(request.services);
      const noRoom = jobs.noRoom();
      if (noRoom) return { response: refusedInBand(noRoom) };
      return admit(jobs, {
        kind: JobKind.DISABLE_MTLS,
        nodes,
        admittedIn: "results",
        work: (node) => disableMtls(node, services),
        onAdmitted: ({ tray }) => tray && Object.assign(tray.record, { lastServices: services }),
      });
    },

    configureSwitchCertificate(request) {
      const nodes = requireNodes(world, request.nodes);
      const services = serviceNames(request.services);
      if (request.testHello && services.every((service) => service === TELEMETRY)) {
        throw invalid("test_hello cannot test the telemetry service alone");
      }
      if (world.faults.strike(FaultKind.RMS_NO_CERTIFICATES, { trays: nodes.map((node) => node.tray) })) {
        throw new RpcError(status.FAILED_PRECONDITION, "no switch certificate material is installed");
      }
      const noRoom = jobs.noRoom();
      if (noRoom) throw new RpcError(status.RESOURCE_EXHAUSTED, noRoom);
      return admit(jobs, {
        kind: JobKind.CERTIFICATE,
        nodes,
        admittedIn: "jobs",
        work: (node) => installCertificate(node, services),
        onAdmitted: ({ tray }) =>
          tray && Object.assign(tray.record, { lastServices: services, lastDomain: request.domain }),
      });
    },

    updateSwitchSystemPassword({ nodes: set, username, password }) {
      const nodes = requireNodes(world, set);
      if (!/^[A-Za-z0-9]+$/.test(username)) throw invalid("username must be ASCII letters and digits");
      if (!password) throw invalid("password must not be empty");
      for (const [, again] of Map.groupBy(nodes, lockKey).values()) {
        if (again) throw invalid(`duplicate target rack_id/node_id: ${again.rackId}/${again.id}`);
      }
      const noRoom = jobs.noRoom();
      if (noRoom) return { response: refusedInBand(noRoom) };
      return admit(jobs, {
        kind: JobKind.PASSWORD,
        nodes,
        admittedIn: "results",
        work: (node) => setPassword(node, username, password),
        newPassword: password,
      });
    },

    batchResetSwitchFactoryDefault(request) {
      const nodes = readNodes(world, request.nodes);
      const refusal = nodes.length === 0 ? "nodes must not be empty" : jobs.noRoom();
      if (refusal) {
        const nodeResults = nodes.map((node) => failed(node, refusal));
        return { response: { ...refusedInBand(refusal), nodeResults, stats: stats(nodes.length, 0) } };
      }
      return admit(jobs, {
        kind: JobKind.FACTORY_RESET,
        nodes,
        admittedIn: "results",
        work: (node) => factoryReset(node, request.allowSshFallback),
        onAdmitted: ({ tray }) =>
          tray && Object.assign(tray.record, { lastDomain: request.domain, lastAllowedSsh: request.allowSshFallback }),
      });
    },
  };
}
