// The steps of both rotations, each with a barrier that holds one switch there. A barrier is a trigger that refuses a
// commit, a message that the bus's proxy keeps, or a fault of the simulator.
import { FaultKind, JobKind } from "@signalbox/simulator";

/** It is no secret, and the devices' echoes of the passwords follow it. */
export const ECHO = "echo-4d1f/c07a+9be3";

/** The condition under which the trigger on each table refuses a row. */
const COMMITS = {
  switches: {
    "leaving Ready": "old.state ->> 'state' = 'ready' and new.state ->> 'state' <> 'ready'",
    "the call's key": "new.call_key <> coalesce(old.call_key, '')",
  },
  rotation_records: {
    "the staged version": "new.staged_version is not null and old.staged_version is null",
    "the job's id": "new.job_id is not null",
    "the confirmed version": "new.current_version is distinct from old.current_version",
  },
};

/** A sequence is not rolled back, so it tells that a commit was refused. */
export const BARRIERS_SQL = [
  "create table public.barriers (bmc_mac text, commit text, counter regclass)",
  ...Object.entries(COMMITS).map(
    ([table, commits]) => `
      create function public.bar_${table}() returns trigger language plpgsql security definer as $$ begin
        perform nextval(counter) from public.barriers where bmc_mac = new.bmc_mac and case commit
          ${Object.entries(commits)
            .map(([name, condition]) => `when $n$${name}$n$ then ${condition}`)
            .join(" ")} end;
        if found then raise check_violation; end if;
        return new;
      end $$;
      create trigger bar before update on site.${table} for each row execute function public.bar_${table}()`,
  ),
].join(";");

/**
 * `stage` is how far a switch has come that is held there: `unstaged`, `staged`, `changed` on the device, or `stored` as
 * its login in the vault.
 */
function commit(name: string, stage: string) {
  return {
    name: `before the commit of ${name}`,
    stage,
    isLasting: true,
    async raise({ db }, { id, bmcMac }) {
      const counter = `public.refusals_${crypto.randomUUID().replaceAll("-", "")}`;
      await db.query(`create sequence ${counter}`);
      await db.query("insert into public.barriers values ($1, $2, $3)", [bmcMac, name, counter]);
      return {
        hasCaught: async () => (await db.query(`select is_called from ${counter}`)).rows[0].is_called,
        // This also ends the pause that refused commits have made the controller take.
        lift: () =>
          db.query(
            `with lifted as (delete from public.barriers where bmc_mac = $2)
            update site.switches set due_at = now(), revision = revision + 1 where id = $1`,
            [id, bmcMac],
          ),
      };
    },
  };
}

/** `path` narrows a call to the vault, and `after` names a call whose reply must have passed. */
function message(call: string, part: string, stage: string, { path = "", after = "", perSwitchOnly = false } = {}) {
  return {
    name: `at the ${part} of ${call}${path && ` for ${path}`}${after && ` after ${after}`}`,
    stage,
    call,
    perSwitchOnly,
    async raise({ bus }, { id, bmcMac }, { isLost }) {
      let hasPassed = !after;
      const interception = bus.intercept((seen) => {
        if (!seen.request.includes(path ? `${path}/${bmcMac}` : bmcMac) && (path || !seen.request.includes(id)))
          return false;
        hasPassed ||= seen.call === after && seen.part === "reply";
        return hasPassed && seen.call === call && seen.part === part && !(isLost && interception.caught.length > 0);
      });
      return {
        hasCaught: async () => interception.caught.length > 0,
        lift: isLost ? interception[Symbol.dispose] : interception.deliver,
      };
    },
  };
}

const exchange = (call: string, [before, after = before]: string[], options = {}) => [
  message(call, "request", before, options),
  message(call, "reply", after, options),
];

function fault(name: string, stage: string | undefined, injected) {
  return {
    name,
    stage,
    async raise({ simulator }, { bmcMac }, { isLost }) {
      await simulator.injectFault({ ...injected, bmcMac, times: isLost ? 1 : 0 });
      const isOwn = ({ fault }) => fault.bmcMac.toUpperCase() === bmcMac;
      return {
        hasCaught: async () => (await simulator.listFaults()).find(isOwn).hits > 0,
        lift: () => simulator.clearFaults({ bmcMac }),
      };
    },
  };
}

const [READ, WRITE, CREATE, DELETE] = ["Read", "Write", "Create", "Delete"].map((verb) => `VaultService.${verb}Logins`);
const perSwitchOnly = true;
const JOB = { jobKind: JobKind.PASSWORD };
const POLL = { rpc: "GetJobStatus" };
const PATCH = { rpc: "Account.Password" };
const POLICY = { rpc: "AccountService" };

const NVOS_LOGIN = { path: "switch_nvos" };
const NVOS_OWN = { path: "signalbox/passwords/nvos", perSwitchOnly };
const BMC_LOGIN = { path: "machines/bmc" };
const BMC_OWN = { path: "signalbox/passwords/bmc", perSwitchOnly };
const PENDING = { path: "signalbox/gateway/new-login" };

export const STEPS = {
  nvos: [
    commit("leaving Ready", "unstaged"),
    ...exchange("ComponentService.CheckPassword", ["unstaged"]),
    message(READ, "reply", "unstaged", NVOS_LOGIN),
    commit("the staged version", "unstaged"),
    commit("the call's key", "staged"),
    message("ComponentService.Submit", "request", "staged"),
    ...exchange(CREATE, ["staged"], NVOS_OWN),
    message(READ, "reply", "staged", { ...NVOS_OWN, after: CREATE }),
    fault("before RMS has the call", "staged", { kind: FaultKind.CALL_HANGS, ...JOB }),
    fault("before RMS's reply", "changed", { kind: FaultKind.REPLY_HANGS, ...JOB }),
    message("ComponentService.Submit", "reply", "changed"),
    commit("the job's id", "changed"),
    fault("while the job runs", "staged", { kind: FaultKind.JOB_STUCK, ...JOB }),
    fault("before the reply to a poll", "changed", { kind: FaultKind.REPLY_HANGS, ...POLL }),
    message("ComponentService.GetCall", "reply", "changed"),
    ...exchange("ComponentService.CheckPassword", ["changed"], { after: "ComponentService.Submit" }),
    ...exchange("ComponentService.KeepNewPassword", ["changed", "stored"]),
    ...exchange(WRITE, ["changed", "stored"], NVOS_LOGIN),
    message(READ, "reply", "stored", { ...NVOS_LOGIN, after: WRITE }),
    ...exchange(DELETE, ["stored"], NVOS_OWN),
    commit("the confirmed version", "stored"),
  ],
  bmc: [
    commit("leaving Ready", "unstaged"),
    commit("the call's key", "staged"),
    ...exchange("GatewayService.ChangeBmcPassword", ["staged", "stored"]),
    ...exchange(CREATE, ["staged"], BMC_OWN),
    message(READ, "reply", "staged", { ...BMC_OWN, after: CREATE }),
    ...exchange(WRITE, ["staged"], PENDING),
    fault("before the BMC has the password", "staged", { kind: FaultKind.BMC_HANGS, ...PATCH }),
    fault("before the BMC's reply", "changed", { kind: FaultKind.BMC_REPLY_HANGS, ...PATCH }),
    message(READ, "reply", "changed", { ...PENDING, after: WRITE }),
    ...exchange(WRITE, ["changed", "stored"], BMC_LOGIN),
    ...exchange(DELETE, ["stored"], PENDING),
    fault("before the BMC has the lockout policy", "stored", { kind: FaultKind.BMC_HANGS, ...POLICY }),
    fault("before the reply to that", "stored", { kind: FaultKind.BMC_REPLY_HANGS, ...POLICY }),
    ...exchange(DELETE, ["stored"], BMC_OWN),
    commit("the confirmed version", "stored"),
  ],
};

const echoing = { ...JOB, message: `${ECHO} {passwords}` };
const DEVICE_LOSSES = {
  nvos: {
    "the call to RMS is lost": { kind: FaultKind.REQUEST_LOST, ...JOB },
    "RMS's reply is lost": { kind: FaultKind.REPLY_LOST, ...JOB },
    "the reply to a poll is lost": { kind: FaultKind.REPLY_LOST, ...POLL },
    "the job fails, and quotes the passwords": { kind: FaultKind.JOB_FAILS, ...echoing },
    "the job changes the password, and then fails": { kind: FaultKind.JOB_FAILS_LATE, ...echoing },
  },
  bmc: {
    "a reading is lost": { kind: FaultKind.BMC_DROPS_CONNECTION, rpc: "GET" },
    "the password is lost": { kind: FaultKind.BMC_DROPS_CONNECTION, ...PATCH },
    "the reply to the password is lost": { kind: FaultKind.BMC_REPLY_CUT, ...PATCH },
    "the reply to the lockout policy is lost": { kind: FaultKind.BMC_REPLY_CUT, ...POLICY },
    "the BMC refuses, and quotes the passwords": { kind: FaultKind.BMC_REFUSES_PASSWORD, message: ECHO },
  },
};

/** Every message of a rotation that can be lost, and the failures in which a device quotes the passwords. */
export function lossesOf(family) {
  const atDevice = Object.entries(DEVICE_LOSSES[family]).map(([name, injected]) => fault(name, undefined, injected));
  return [...STEPS[family].filter(({ call }) => call), ...atDevice];
}
