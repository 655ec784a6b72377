export { type Bus, connectBus } from "./bus.ts";
export { type CallClient, type CallRequest, type CallResults, callClient } from "./call-client.ts";
export { type BusLogins, type BusOptions, serverOptions } from "./connection.ts";
export { checkJetStream, type StreamAccess } from "./jetstream-check.ts";
export { checkPermissions } from "./permissions.ts";
export {
  type BusHandlers,
  type BusService,
  busClient,
  ServiceUnavailable,
  serveRequests,
  Unanswered,
} from "./requests.ts";
export {
  awaitLifecycleStream,
  ensureLifecycleStream,
  ensureWakeStreams,
  lifecycleStreamCreated,
  type StreamMessage,
  streamPublisher,
} from "./streams.ts";
export { type Vault, vaultClient } from "./vault-client.ts";
export { ensureVersionPassword } from "./version-passwords.ts";
export { consumeWakeUps } from "./wake-ups.ts";
