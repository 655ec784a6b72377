import { NATS_MAX_FILE_STORE } from "@signalbox/servers";

/**
 * A whole configuration for one NATS server. On SIGHUP the server compares its file with how it runs, and forgets these
 * flags: with `--tls` or `--tlscert` it refuses the reload, and with `--jetstream` it shuts JetStream down.
 */
export const NATS_SERVER_CONFIG = `# Start nats-server in this folder, with NATS_STORE_DIR set. Give it no flags for TLS or JetStream, or SIGHUP will not work.
include "nats.conf"
tls { cert_file: "tls.crt", key_file: "tls.key" }
jetstream { store_dir: $NATS_STORE_DIR, max_file_store: ${NATS_MAX_FILE_STORE} }
`;
