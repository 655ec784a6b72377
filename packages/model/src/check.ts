// What `signalbox check` can find, and what to do about each. Programs read the codes, so one is never renamed.
// docs/check.md lists the same.
import { OUTAGES } from "./dependencies.ts";

/** Worst first. What is `unchecked` could not be read, and is neither right nor wrong. */
export const CHECK_SEVERITIES = ["mistake", "warning", "unchecked"] as const;
export type CheckSeverity = (typeof CHECK_SEVERITIES)[number];

interface CheckKind {
  severity: CheckSeverity;
  advice: string;
}

const kind = (severity: CheckSeverity) => (advice: string) => ({ severity, advice });
const [mistake, warning, unchecked] = [kind("mistake"), kind("warning"), kind("unchecked")];

export const CHECKS = {
  // Files.
  settingsInvalid: mistake("correct the site file"),
  settingsWarning: warning("correct or remove that setting"),
  certificateUnusable: mistake("name whole PEM files, and the key that belongs to the certificate"),
  certificateExpired: mistake("renew it, or correct this host's clock"),
  certificateExpiring: warning("renew it before then"),
  manifestUnusable: mistake("correct the profile's firmware_object, or the manifest that it names"),

  // PostgreSQL and NATS.
  serverTooOld: mistake("upgrade the server"),
  serverUnfit: mistake("set the server up as docs/servers.md says"),
  serverAtRisk: warning("set the server up as docs/servers.md says"),
  databaseUnreachable: mistake("start PostgreSQL, or correct the address in database_url"),
  databaseSilent: mistake(OUTAGES.databaseSilent.advice),
  databaseBusy: mistake(OUTAGES.databaseBusy.advice),
  databaseReadOnly: mistake(OUTAGES.databaseReadOnly.advice),
  databaseFull: mistake(OUTAGES.databaseFull.advice),
  databaseRefuses: mistake("check database_url, the certificates, and that init.sql has been run"),
  schemaNewer: mistake("use the Signalbox that migrated it, or a later one"),
  schemaOutdated: mistake("run `signalbox migrate` as the database's owner"),
  natsUnreachable: mistake("start NATS, or correct signalbox.nats.url and its certificates"),
  natsRefuses: mistake("check the login and the certificates, and that NATS has the nats.conf of `init`"),
  jetStreamDown: mistake("turn JetStream on, for the server and for Signalbox's accounts"),

  // The vault.
  vaultKeyUnusable: mistake("restore the site's vault key, or name it with --secrets or signalbox.vault.key_file"),
  vaultUnavailable: mistake("check Vault's address and CA, and that it runs and is unsealed"),
  vaultRefuses: mistake("correct the login or the mount under [signalbox.vault.hashicorp]"),
  vaultPolicy: mistake("add each such rule to the token's policy"),
  vaultPolicyUnknown: unchecked("compare the token's policy with docs/credentials.md"),
  siteNotRead: unchecked("check again while the site and its vault can be read"),

  // RMS or NSM.
  backendUnreachable: mistake("start it, or correct its address; mind http:// against https://"),
  backendUntrusted: mistake("name the CA that signed the server's certificate, or renew that certificate"),
  backendWrongName: mistake("address the server by a name that its certificate has"),
  backendRefusesClient: mistake("use a client certificate from a CA that the server trusts"),
  backendBadAnswer: mistake("check which service, and which version of it, has that address"),

  // The console's identity provider.
  providerUnreachable: mistake("check the issuer and the ca_file of single sign-on, and that the provider runs"),
  providerMisconfigured: mistake("make the settings of single sign-on agree with the client at the provider"),

  // The inventory.
  inventoryInvalid: mistake("correct the file; an import would refuse all of it"),
  inventoryWarning: warning("correct the file, unless that is meant"),
  rackIncomplete: mistake("add the rack's other switches, or correct the profile's count"),
  rackOverfull: warning("correct the switches' rack, or the profile's count"),
  noAddress: unchecked("give it a fixed address, or check again once the site has its DHCP lease"),
  notTried: unchecked("deal with what failed first, and check again"),
  leftAlone: unchecked("ask the site about it, with `signalbox explain`"),

  // Trays.
  bmcUnreachable: mistake("check the address, the cable and the power"),
  bmcUntrusted: mistake("check the address, and signalbox.bmc.ca_file"),
  bmcCertificateChanged: mistake("check the address; if the certificate was replaced, run `switch trust-bmc`"),
  bmcLoginRefused: mistake("correct it before you import: ten refusals lock the account"),
  siteLoginRefused: mistake("store the right login with `signalbox credential set bmc`, or import it"),
  bmcForbidden: mistake("give the account the role Administrator"),
  bmcBadAnswer: mistake("check what has that address; a BMC that is starting answers properly within minutes"),
  bmcBusy: unchecked("check again later"),
  bmcFactoryPassword: warning("before the import, store the password to give it: `signalbox credential set site-bmc`"),
  bmcPasswordRetained: mistake("change the password on the BMC, and give the new one"),
  serialNotRead: unchecked("nothing: bring-up compares the serial number once the BMC has its password"),
  wrongDevice: mistake("correct the address or the cabling"),
  wrongSerial: mistake("correct the row's serial number, or its address"),
  wrongHardware: mistake("correct the rack's profile, or replace the tray"),
  trayUnwell: warning("power it on or repair it before the import"),
  nvosUnreachable: mistake("check the address and the cable, and that the tray is on"),
  nvosNoLogin: mistake("give nvos_username and nvos_password"),
  nvosLoginRefused: mistake("correct it before you import: refusals lock the account"),
  nvosFactoryPassword: warning("nothing, for a new tray: bring-up gives it its first password"),
  nvosPasswordExpired: mistake("log in over SSH and change the password, since Signalbox will not"),
  nvosMayBeNew: warning(
    "nothing, for a new tray: bring-up gives it its first password; for any other, correct the login",
  ),
  nvosUntrusted: warning("set the CA, the name and the client certificate under [signalbox.nvue]"),
  nvosLoginNotTried: unchecked("if you trust the network, --trust-nvos sends the login all the same"),
  inService: warning("import with --adopt, which changes nothing, or drain these racks first"),
  notInService: warning("if it carries no traffic, import it without --adopt, so that it is brought up"),
} as const satisfies Record<string, CheckKind>;

export type CheckCode = keyof typeof CHECKS;

export interface CheckFinding {
  code: CheckCode;
  message: string;
  /** The switch or rack that it is about. */
  subject?: string;
  /** For an `inventoryWarning`, the import's own code. */
  kind?: string;
}

/** What one part of the check saw. */
export interface Checked {
  /** What was looked at, in a few words. */
  summary: string;
  findings: CheckFinding[];
}
