// The users of a site's NATS, in several accounts. Permissions alone would not confine a subscriber, since NATS does not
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
  loginOf,
  type NamedSubscriber,
  namedSubscriber,
  otherUser,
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

/** By user. While a password is being replaced, both users of its login have one. */
type Passwords = Record<string, string>;

/** Has every right in the services' account and the stream's. It is for people and their tools; no service uses it. */
export const NATS_ADMIN = "admin";
export const NATS_SUBSCRIBER = "subscriber";
/** May only ask who is connected. NATS answers that for one account, so this login is in each. */
export const NATS_MONITOR = "monitor";
export const CONNECTIONS_SUBJECT = "$SYS.REQ.ACCOUNT.PING.CONNZ";

/** For all who share the login `subscriber`. The server has 65,536 connections, and the services must always find one. */
const MAX_CONSUMERS = 2000;
const MAX_CONNECTIONS = 4000;
/** For each connection. */
const MAX_SUBSCRIPTIONS = 10_000;
/** For a subscriber with a login of its own. */
const MAX_OWN_CONNECTIONS = 64;

const eventsUser = (name: string): string => `${name}-events`;
const usesEvents = (name: string): boolean => name === NATS_ADMIN || PRIVILEGES[name]?.events !== undefined;

export const NATS_USERS = [...Object.keys(PRIVILEGES), NATS_ADMIN]
  .flatMap((name) => (usesEvents(name) ? [name, eventsUser(name)] : [name]))
  .concat(NATS_SUBSCRIBER, NATS_MONITOR);

function usersOf(login: string, passwords: Passwords): NatsLogin[] {
  return [login, otherUser(login)].flatMap((user) => (passwords[user] ? { user, password: passwords[user] } : []));
}

/** `passwords` has one user of each login. */
export function natsLogins(name: string, passwords: Passwords): NatsLogins {
  const login = (of: string): NatsLogin => usersOf(of, passwords)[0] as NatsLogin;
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

/** These name no consumer, so no permission can keep them from another's. A creation may name one in its body. */
const ABOUT_ANY_CONSUMER = ["CREATE", "NAMES", "LIST"].map(
  (request) => `$JS.API.CONSUMER.${request}.${LIFECYCLE_STREAM}`,
);
const ABOUT_CONSUMERS = /^\$JS\.(API\.CONSUMER|ACK|FC)\./;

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

const ownAccount = (name: string): string => `SUBSCRIBER_${name}`;

export function natsAccountOf(user: string): string {
  const [login, named] = [loginOf(user), namedSubscriber(user)];
  if (named) return ownAccount(named.name);
  if (login === NATS_SUBSCRIBER) return "SUBSCRIBERS";
  return login.endsWith(eventsUser("")) ? "LIFECYCLE" : "SIGNALBOX";
}

export const monitorIn = (account: string, { user, password }: NatsLogin): NatsLogin => ({
  user: `${account}.${user}`,
  password,
});

/** An account has no way to the stream but what it imports, wherever its users have an answer sent. */
const importing = (requests: string[], heard: string[]): object[] => [
  ...requests.map((subject) => ({ service: { account: "LIFECYCLE", subject } })),
  ...heard.map((subject) => ({ stream: { account: "LIFECYCLE", subject } })),
];

function ownRequests({ consumers }: NamedSubscriber): string[] {
  const using = (name: string): string[] => [
    ...consuming(LIFECYCLE_STREAM, name),
    `$JS.API.CONSUMER.DELETE.${LIFECYCLE_STREAM}.${name}`,
  ];
  return [...READER_SUBJECTS.filter((subject) => !ABOUT_CONSUMERS.test(subject)), ...consumers.flatMap(using)];
}

/** Wider than what its owner may send, to take in requests that a later server adds. */
const touching = (consumer: string): string[] =>
  [`$JS.API.CONSUMER.*.*.${consumer}`, `$JS.API.CONSUMER.*.*.*.${consumer}`].concat(
    ["API.CONSUMER.*.*", "ACK.*", "ACK.*.*.*"].map((request) => `$JS.${request}.${consumer}.>`),
  );

/** What the login `subscriber` may send and hear. It gives up a little once there are others to keep it from. */
function sharedRights(named: NamedSubscriber[]): { publish: { allow: string[]; deny?: string[] }; heard: string[] } {
  if (named.length === 0) return { publish: { allow: READER_SUBJECTS }, heard: [">"] };
  const allow = READER_SUBJECTS.filter((subject) => !ABOUT_ANY_CONSUMER.includes(subject));
  const deny = named.flatMap(({ consumers }) => consumers.flatMap(touching));
  // A subscription to `>` would hear what others pull: NATS holds `deny` against the event's subject, not the inbox.
  return { publish: { allow, deny }, heard: [`${LIFECYCLE_PREFIX}.>`, "_INBOX.>"] };
}

/** The `accounts` of a nats-server configuration. */
export function natsAccounts(passwords: Passwords): Record<string, object> {
  const users = (login: string, permissions?: object): object[] =>
    usersOf(login, passwords).map((user) => ({ ...user, permissions }));
  const monitors = (account: string): object[] =>
    usersOf(NATS_MONITOR, passwords).map((user) => ({
      ...monitorIn(account, user),
      permissions: allowing([CONNECTIONS_SUBJECT], [`${inboxOf(NATS_MONITOR)}.>`]),
    }));
  const services = Object.entries(PRIVILEGES);
  const named = [...new Set(Object.keys(passwords).map(loginOf))].sort().flatMap((login) => {
    const subscriber = namedSubscriber(login);
    return subscriber ? { login, ...subscriber } : [];
  });
  const shared = sharedRights(named);
  const reading = (publish: object): object => ({ publish, subscribe: { deny: NOT_FOR_READERS } });
  const ownAccounts = named.map((subscriber) => [
    ownAccount(subscriber.name),
    {
      limits: { max_connections: MAX_OWN_CONNECTIONS, max_subscriptions: MAX_SUBSCRIPTIONS },
      users: [
        ...users(subscriber.login, reading({ allow: READER_SUBJECTS })),
        ...monitors(ownAccount(subscriber.name)),
      ],
      imports: importing(ownRequests(subscriber), [`${LIFECYCLE_PREFIX}.>`]),
    },
  ]);
  return {
    SIGNALBOX: {
      jetstream: "enabled",
      users: [
        ...users(NATS_ADMIN),
        ...services.flatMap(([name, may]) => users(name, servicePermissions(name, may))),
        ...monitors("SIGNALBOX"),
      ],
    },
    LIFECYCLE: {
      // No service reads through a consumer here, so subscribers that use them all up stop only other subscribers.
      jetstream: { max_consumers: MAX_CONSUMERS + named.flatMap(({ consumers }) => consumers).length },
      users: [
        ...users(eventsUser(NATS_ADMIN)),
        ...services.flatMap(([name, may]) => (may.events ? users(eventsUser(name), eventsPermissions(name, may)) : [])),
        ...monitors("LIFECYCLE"),
      ],
      // The stream export carries live events, and the deliveries of push consumers.
      exports: [...READER_SUBJECTS.map(readerExport), { stream: ">" }],
    },
    SUBSCRIBERS: {
      limits: { max_connections: MAX_CONNECTIONS, max_subscriptions: MAX_SUBSCRIPTIONS },
      users: [...users(NATS_SUBSCRIBER, reading(shared.publish)), ...monitors("SUBSCRIBERS")],
      imports: importing(shared.publish.allow, shared.heard),
    },
    ...Object.fromEntries(ownAccounts),
  };
}
