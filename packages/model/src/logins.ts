// PostgreSQL and NATS hold one password for each user. So that an old and a new password can overlap, a login has two
// users with the same rights, such as `bmc-gateway` and `bmc-gateway.b`, and each new password goes to the other one.

const SECOND = ".b";

export const loginOf = (user: string): string => (user.endsWith(SECOND) ? user.slice(0, -SECOND.length) : user);

export const otherUser = (user: string): string => (user.endsWith(SECOND) ? loginOf(user) : user + SECOND);

export const SUBSCRIBER_NAME = /^[a-z][a-z\d-]{0,31}$/;
export const CONSUMERS_PER_SUBSCRIBER = 10;

/** A subscriber with a login of its own. */
export interface NamedSubscriber {
  name: string;
  /**
   * NATS grants consumers only by their whole names. These hold the login's random key, because NATS does not check
   * where a user has deliveries sent, and nobody can aim at a consumer whose name they do not know.
   */
  consumers: string[];
}

/** `key` is 16 hexadecimal digits. */
export const subscriberLogin = (name: string, key: string): string => `subscriber.${name}.${key}`;

/** Undefined for any other user, the shared `subscriber` included. */
export function namedSubscriber(user: string): NamedSubscriber | undefined {
  const [, name, key] = /^subscriber\.([a-z\d-]+)\.([\da-f]{16})$/.exec(loginOf(user)) ?? [];
  if (!name) return undefined;
  return { name, consumers: Array.from({ length: CONSUMERS_PER_SUBSCRIBER }, (_, at) => `${name}-${key}-${at + 1}`) };
}
