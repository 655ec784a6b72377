// What a site depends on, the ways in which each fails, and what cures them. docs/servers.md lists the same.

export const DEPENDENCIES = ["postgres", "nats", "jetstream", "vault", "gateway", "relay"] as const;
export type Dependency = (typeof DEPENDENCIES)[number];

interface OutageKind {
  dependency: Dependency;
  message: string;
  cure: string;
  advice: string;
}

export const OUTAGES = {
  databaseUnreachable: {
    dependency: "postgres",
    message: "the database does not answer",
    cure: "start-postgres",
    advice: "start PostgreSQL, or read its log; it also stops when the disk of its write-ahead log is full",
  },
  databaseSilent: {
    dependency: "postgres",
    message: "the database does not answer in time",
    cure: "check-postgres",
    advice: "check PostgreSQL's host, its load, the network to it, and its synchronous standby; or fail over",
  },
  databaseBusy: {
    dependency: "postgres",
    message: "the database has no connection or memory to spare",
    cure: "raise-postgres-limits",
    advice: "raise PostgreSQL's max_connections or its memory, or put a pooler before it",
  },
  databaseReadOnly: {
    dependency: "postgres",
    message: "the database is read-only",
    cure: "make-postgres-writable",
    advice: "promote a standby, name the primary in database_url, or turn default_transaction_read_only off",
  },
  databaseFull: {
    dependency: "postgres",
    message: "the database's disk is full",
    cure: "free-postgres-disk",
    advice: "free space on PostgreSQL's disk",
  },
  databaseRefuses: {
    dependency: "postgres",
    message: "the database refuses Signalbox",
    cure: "check-postgres-access",
    advice: "check the login, its rights and the certificates; the service's log has the cause",
  },
  natsUnreachable: {
    dependency: "nats",
    message: "NATS is not connected",
    cure: "start-nats",
    advice: "start NATS, and check the network to it, the login and the certificates",
  },
  natsSilent: {
    dependency: "nats",
    message: "NATS does not answer in time",
    cure: "restart-nats",
    advice: "check NATS's host and the network to it, or restart NATS",
  },
  jetStreamFull: {
    dependency: "jetstream",
    message: "JetStream cannot store messages",
    cure: "free-nats-disk",
    advice: "free space on NATS's disk, or raise its limits on storage; restart it if it was started on a full disk",
  },
  jetStreamDown: {
    dependency: "jetstream",
    message: "JetStream does not answer, or cannot open its streams",
    cure: "restart-nats",
    advice: "free space on NATS's disk if it is full, and then kill NATS and start it again with JetStream on",
  },
  vaultUnavailable: {
    dependency: "vault",
    message: "the vault does not answer",
    cure: "check-vault",
    advice: "start credential-vault, or read its log; with HashiCorp Vault, check that it runs and is unsealed",
  },
  gatewayUnavailable: {
    dependency: "gateway",
    message: "the BMC gateway does not answer, so no tray's power, health or leak is being read",
    cure: "check-gateway",
    advice: "start bmc-gateway, or read its log",
  },
  relayStalled: {
    dependency: "relay",
    message: "committed events are not being published",
    cure: "check-relay",
    advice: "start the switch or the rack controller, or look for `cannot relay the outbox` in the services' logs",
  },
} as const satisfies Record<string, OutageKind>;

export type OutageCode = keyof typeof OUTAGES;

export function describeOutage(code: OutageCode): string {
  return `${OUTAGES[code].message}; ${OUTAGES[code].advice}`;
}

/** A dependency is failing, and the same work may pass once it is back. */
export class Outage extends Error {
  readonly code: OutageCode;

  constructor(code: OutageCode, message: string = OUTAGES[code].message) {
    super(message);
    this.code = code;
  }
}
