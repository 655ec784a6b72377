import { createSwitches, type Database, readSwitches, siteOutbox } from "@signalbox/store";
import { asc, like } from "drizzle-orm";

export async function read(db: Database, id: string) {
  return (await readSwitches(db, [id])).get(id);
}

export async function create(db: Database, id: string) {
  await createSwitches(db, [
    { id, name: "", description: "", labels: {}, serialNumber: id, bmcMac: null, rackId: "r1" },
  ]);
  return read(db, id);
}

/** A controller's write that takes the switch to a state. */
export function move(before, state, rest = {}) {
  return {
    before,
    after: { ...before, state },
    moved: true,
    dueInMs: null,
    linkPorts: [],
    suppress: [],
    operations: [],
    ...rest,
  };
}

/** The switch's state events in the outbox, oldest first. */
export async function eventsOf(db: Database, id: string) {
  const rows = await db
    .select()
    .from(siteOutbox)
    .where(like(siteOutbox.subject, `NICO.v1.switch.${id}.state`))
    .orderBy(asc(siteOutbox.id));
  return rows.map(({ payload }) => JSON.parse(payload));
}
