// Which switches have no login to rotate from (W06).
import { nvosLoginPath } from "@signalbox/model";
import { expectedSwitches, switches } from "@signalbox/store/site";
import { and, eq, isNull } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { inChunks } from "../inventory/logins.ts";
import { failedPrecondition } from "../refusals.ts";
import { matching, type SwitchCriteria } from "../storage/switches.ts";
import { IS_MANAGED } from "./standings.ts";

/** A status travels in a header, which has little room. */
const MOST_NAMED = 10;
const NAME_LENGTH = 64;

/** No login is tried. A BMC needs no such check, since the inventory always has its login. */
export async function requireNvosLogins({ db, vault }: ApiContext, criteria: SwitchCriteria = {}): Promise<void> {
  const undeclared = await db
    .select({ id: switches.id, name: switches.name, bmcMac: expectedSwitches.bmcMac })
    .from(switches)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .where(and(IS_MANAGED, isNull(expectedSwitches.nvosLoginPath), await matching(db, criteria)))
    .orderBy(switches.name);
  const logins = await inChunks(undeclared, ({ bmcMac }) => vault.read(nvosLoginPath(bmcMac)));
  const lacking = undeclared.filter((_, index) => !logins[index]?.username || !logins[index].password);
  const [first] = lacking;
  if (!first) return;
  const names = lacking.slice(0, MOST_NAMED).map(({ name, bmcMac }) => `${name.slice(0, NAME_LENGTH)} (${bmcMac})`);
  const more = lacking.length > MOST_NAMED ? ` and ${lacking.length - MOST_NAMED} more` : "";
  throw failedPrecondition(
    "noLogin",
    `neither the inventory nor the vault has an NVOS login for ${names.join(", ")}${more}; import one, or store it with "signalbox credential set nvos SWITCH"`,
    { kind: "set-login", family: "nvos", switchId: first.id },
  );
}
