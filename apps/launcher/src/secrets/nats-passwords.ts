// NATS's part of a rotation. A reload makes it take the users in its file, and disconnect those that have gone.
import { CliError } from "@signalbox/cli/kit/errors";
import { loginOf, namedSubscriber } from "@signalbox/model";
import { monitorIn, NATS_ADMIN, NATS_MONITOR, type NatsLogin, natsAccountOf, natsLogins } from "@signalbox/servers";
import { NATS_ACCOUNTS, natsConfig, subscriberFiles, subscriberFolder } from "../init/login-files.ts";
import { byUser, type Passwords, SERVICES, type User } from "../init/passwords.ts";
import {
  editSecretsOf,
  foreignLogin,
  privateAdvice,
  type RotateOptions,
  type RotatingServer,
  readSecretsOf,
} from "./rotating-server.ts";
import { siteNats, type Trial } from "./site-nats.ts";

const servicesOf = (logins: string[]): string[] =>
  SERVICES.filter((service) => logins.includes(service) || logins.includes(`${service}-events`));

const asUsed = (one: User): NatsLogin => (one.login === NATS_MONITOR ? monitorIn(natsAccountOf(one.user), one) : one);

export async function rotatingNats(passwords: Passwords, options: RotateOptions): Promise<RotatingServer> {
  const { folder } = passwords;
  const nats = await siteNats(passwords, options);

  /** Writes the accounts, and says whether every server answers these users so. */
  async function isAnswered(users: User[], wanted: Trial): Promise<boolean> {
    await folder.update(NATS_ACCOUNTS, natsConfig(passwords));
    for (const user of users)
      if ((await nats.tryEverywhere(asUsed(user))).some((trial) => trial !== wanted)) return false;
    return true;
  }

  return {
    title: "NATS",
    logins: passwords.logins,
    async checkFolders(logins) {
      if (nats.isPrivate && !logins.every(namedSubscriber))
        throw new CliError(
          `of these passwords, the site in ${options.data} uses only those of --only subscribers/NAME; ${privateAdvice("nats", options.data)}`,
        );
      for (const service of servicesOf(logins))
        if (loginOf(readSecretsOf(folder, service).signalbox?.nats?.user ?? "") !== service)
          throw foreignLogin(folder, service, "NATS");
      // So that nothing is begun with a server that is not there, or is another site's.
      if (!passwords.rotation) await nats.as(NATS_ADMIN, async () => {});
    },
    async offer() {
      if (await isAnswered(passwords.incoming, "taken")) return undefined;
      return {
        summary: "NATS does not take the new passwords yet, so no folder has them.",
        waitsFor: "serverReload",
        notes: nats.reloadAdvice,
      };
    },
    async handOut() {
      const logins = passwords.incoming.map(({ login }) => login);
      for (const service of servicesOf(logins))
        await editSecretsOf(folder, service, (secrets) =>
          Object.assign(secrets.signalbox?.nats ?? {}, natsLogins(service, byUser(passwords.inUse))),
        );
      for (const [name, text] of subscriberFiles(passwords)) await folder.update(name, text);
      const subscribers = logins.flatMap((login) => subscriberFolder(login) ?? []);
      const notes =
        subscribers.length > 0
          ? ["A subscriber's new password goes with a new user name, so give each program both files."]
          : [];
      return { copy: [...servicesOf(logins), ...subscribers], notes: [...notes, ...nats.clusterNotes()] };
    },
    oldSessions: () => nats.sessionsOf(passwords.outgoing.map(({ user }) => user)),
    async retire() {
      // A server that refuses the new ones too has some other file, and proves nothing.
      if ((await isAnswered(passwords.outgoing, "refused")) && (await isAnswered(passwords.incoming, "taken")))
        return { notes: nats.clusterNotes() };
      return {
        summary: "NATS has not retired the old passwords yet.",
        waitsFor: "serverReload",
        notes: nats.reloadAdvice,
      };
    },
    [Symbol.asyncDispose]: async () => {},
  };
}
