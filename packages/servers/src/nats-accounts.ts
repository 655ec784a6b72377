// The users of a site's NATS, in three accounts. Permissions alone would not confine a subscriber, since NATS does not
// check where a login has things sent to it: a consumer's deliveries could be aimed at a service, and an answer at an
// event's subject, where the stream would store it. So the stream is apart from the services, and subscribers only import it.
import {
  callSubject,
  callsOf,
  INBOX_PREFIX,
  inboxOf,
  JOBS_PREFIX,
  JOBS_STREAM,
  LIFECYCLE_PREFIX,
  LIFECYCLE_STREAM,
  PRIVILEGES,
  type Privileges,
  WAKE_PREFIX,
  WAKE_STREAM,
} from "@signalbox/model";

export interface NatsLogin {
  user: string;
  password: string;
}

/** As under `[signalbox.nats]`. */
export interface NatsLogins extends NatsLogin {
  events?: NatsLogin;
}

type Passwords = Record<string, string>;

/** Has every right in the services' account and the stream's. It is for people and their tools; no service uses it. */
export const NATS_ADMIN = "admin";
export const NATS_SUBSCRIBER = "subscriber";

/** For all subscribers together. The server has 65,536 connections, and the services must always find one. */
const MAX_CONSUMERS = 2000;
const MAX_CONNECTIONS = 4000;
/** For each connection. */
const MAX_SUBSCRIPTIONS = 10_000;

const eventsUser = (name: string): string => `${name}-events`;
const usesEvents = (name: string): boolean => name === NATS_ADMIN || PRIVILEGES[name]?.events !== undefined;

export const NATS_USERS = [...Object.keys(PRIVILEGES), NATS_ADMIN]
  .flatMap((name) => (usesEvents(name) ? [name, eventsUser(name)] : [name]))
  .concat(NATS_SUBSCRIBER);

export function natsLogins(name: string, passwords: Passwords): NatsLogins {
  const login = (user: string): NatsLogin => ({ user, password: passwords[user] as string });
  return { ...login(name), ...(usesEvents(name) && { events: login(eventsUser(name)) }) };
}

/** Everything that reading a stream has to publish. */
const READER_SUBJECTS = [
  "$JS.API.INFO",
  "$JS.API.STREAM.NAMES",
  "$JS.API.STREAM.LIST",
  ...["STREAM.INFO", "STREAM.MSG.GET", "DIRECT.GET", "CONSUMER.CREATE", "CONSUMER.NAMES", "CONSUMER.LIST"].map(
    (request) => `$JS.API.${request}.${LIFECYCLE_STREAM}`,
  ),
  ...["CREATE", "DURABLE.CREATE", "INFO", "DELETE", "MSG.NEXT"].map(
    (request) => `$JS.API.CONSUMER.${request}.${LIFECYCLE_STREAM}.>`,
  ),
  `$JS.API.DIRECT.GET.${LIFECYCLE_STREAM}.>`,
  "$JS.ACK.>",
  "$JS.FC.>",
];

/** The rest of the traffic in the stream's account. A consumer delivers only where someone listens, so not here either. */
const NOT_FOR_READERS = [`${INBOX_PREFIX}.>`, "$JS.>", "$SYS.>", "_R_.>"];

const ensuring = (stream: string): string[] => [`$JS.API.STREAM.INFO.${stream}`, `$JS.API.STREAM.CREATE.${stream}`];

function consuming(stream: string, durable: string): string[] {
  const consumer = `${stream}.${durable}`;
  return [
    ...["CREATE", "DURABLE.CREATE", "INFO", "MSG.NEXT"].map((request) => `$JS.API.CONSUMER.${request}.${consumer}`),
    `$JS.API.CONSUMER.CREATE.${consumer}.>`,
    `$JS.ACK.${consumer}.>`,
    // Newer servers put a domain and an account first.
    `$JS.ACK.*.*.${consumer}.>`,
  ];
}

const allowing = (publish: string[], subscribe: string[]): object => ({
  publish: { allow: publish },
  subscribe: { allow: subscribe },
});

function servicePermissions(name: string, { serves, wakes, overhears = [], relays }: Privileges): object {
  const callers = Object.entries(PRIVILEGES).filter(([other]) =>
    callsOf(other).some((call) => serves.some((service) => call.startsWith(`${service}.`))),
  );
  const streams = relays || wakes.length > 0 ? [WAKE_STREAM, JOBS_STREAM] : [];
  return allowing(
    [
      ...callsOf(name).map((call) => callSubject(call, name)),
      ...callers.map(([caller]) => `${inboxOf(caller)}.>`),
      ...(serves.length > 0 ? [`${inboxOf(NATS_ADMIN)}.>`] : []),
      ...streams.flatMap((stream) => [...ensuring(stream), ...wakes.flatMap((kind) => consuming(stream, kind))]),
      ...(relays ? [`${WAKE_PREFIX}.>`, `${JOBS_PREFIX}.>`] : []),
    ],
    [
      `${inboxOf(name)}.>`,
      ...serves.map((service) => callSubject(`${service}.*`, "*")),
      ...overhears.map((kind) => `${WAKE_PREFIX}.${kind}.*`),
    ],
  );
}

function eventsPermissions(name: string, { events }: Privileges): object {
  const all = `${LIFECYCLE_PREFIX}.>`;
  return allowing(
    [
      ...ensuring(LIFECYCLE_STREAM),
      ...(events === "publishes" ? [all, `$JS.API.STREAM.UPDATE.${LIFECYCLE_STREAM}`] : []),
    ],
    [`${inboxOf(eventsUser(name))}.>`, ...(events === "listens" ? [all] : [])],
  );
}

function readerExport(service: string): object {
  // One request for messages has many answers, which may be long in coming.
  return /MSG\.NEXT|DIRECT\.GET/.test(service)
    ? { service, response_type: "stream", response_threshold: "1h" }
    : { service };
}

/** The `accounts` of a nats-server configuration. */
export function natsAccounts(passwords: Passwords): object {
  const user = (name: string, permissions?: object): object => ({ user: name, password: passwords[name], permissions });
  const services = Object.entries(PRIVILEGES);
  const reading = { publish: { allow: READER_SUBJECTS }, subscribe: { deny: NOT_FOR_READERS } };
  return {
    SIGNALBOX: {
      jetstream: "enabled",
      users: [user(NATS_ADMIN), ...services.map(([name, may]) => user(name, servicePermissions(name, may)))],
    },
    LIFECYCLE: {
      // No service reads through a consumer here, so subscribers that use them all up stop only other subscribers.
      jetstream: { max_consumers: MAX_CONSUMERS },
      users: [
        user(eventsUser(NATS_ADMIN)),
        ...services.flatMap(([name, may]) => (may.events ? user(eventsUser(name), eventsPermissions(name, may)) : [])),
      ],
      // The stream export carries live events, and the deliveries of push consumers.
      exports: [...READER_SUBJECTS.map(readerExport), { stream: ">" }],
    },
    SUBSCRIBERS: {
      limits: { max_connections: MAX_CONNECTIONS, max_subscriptions: MAX_SUBSCRIPTIONS },
      users: [user(NATS_SUBSCRIBER, reading)],
      imports: [
        ...READER_SUBJECTS.map((subject) => ({ service: { account: "LIFECYCLE", subject } })),
        { stream: { account: "LIFECYCLE", subject: ">" } },
      ],
    },
  };
}
