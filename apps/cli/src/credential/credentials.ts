import { type Client, rpcFailure } from "@signalbox/client";
import { parseMac } from "@signalbox/model";
import { type CredentialDeletionRequest, CredentialType } from "@signalbox/proto/forge";
import { PROGRAM } from "../kit/invocation.ts";
import { note, print, printJson } from "../kit/output.ts";
import { confirm, readSecret } from "../kit/prompt.ts";
import type { Run, Session } from "../kit/session.ts";

type Kind = "site-bmc" | "bmc" | "token";

/** A switch's NVOS MAC names it too, so a MAC is taken for a BMC's only when no switch has it. */
async function bmcMacOf({ args: [name = ""], api }: Session): Promise<string | undefined> {
  try {
    return (await (await api()).switches.getSwitch({ switch: name })).switch?.bmcMac;
  } catch (error) {
    const mac = parseMac(name);
    if (mac && rpcFailure(error)?.code === "NOT_FOUND") return mac;
    throw error;
  }
}

async function identify(kind: Kind, session: Session): Promise<{ what: string; key: CredentialDeletionRequest }> {
  switch (kind) {
    case "site-bmc":
      return { what: "site-wide BMC password", key: { credentialType: CredentialType.SiteWideBmcRoot } };
    case "bmc": {
      const macAddress = await bmcMacOf(session);
      const key = { credentialType: CredentialType.RootBmcByMacAddress, macAddress };
      return { what: `password of BMC ${macAddress}`, key };
    }
    case "token": {
      const key = { credentialType: CredentialType.FirmwareArtifactAccessToken, credentialName: session.args[0] };
      return { what: `token "${key.credentialName}"`, key };
    }
  }
}

/** Once a rotation has published a version, the site-wide password no longer decides what new BMCs get. */
async function noteTarget(client: Client): Promise<void> {
  const { targetVersion } = await client.forge
    .getCredentialRotationStatus({ credentialType: "ROTATION_BMC" })
    // The first release has no rotation.
    .catch((error: unknown) =>
      rpcFailure(error)?.code === "UNIMPLEMENTED" ? { targetVersion: 0 } : Promise.reject(error),
    );
  if (targetVersion > 0)
    note(
      `New BMCs get version ${targetVersion} of the rotation instead, and no BMC in service is changed. For a new password, use "${PROGRAM} credential rotate bmc".`,
    );
}

export function store(kind: Kind): Run<{ fromFile?: string; username?: string }> {
  return async (session) => {
    const { fromFile, username, json } = session.options;
    const client = await session.api();
    const { what, key } = await identify(kind, session);
    await client.forge.createCredential({ ...key, username, password: await readSecret(what, fromFile) });
    if (json) printJson(key);
    else print(`The ${what} is stored.`);
    if (kind === "site-bmc") await noteTarget(client);
  };
}

export function remove(kind: Kind): Run<unknown> {
  return async (session) => {
    const client = await session.api();
    const { what, key } = await identify(kind, session);
    await confirm(session.options, `remove the ${what}`);
    await client.forge.deleteCredential(key);
    if (session.options.json) printJson(key);
    else print(`The ${what} is removed.`);
    if (kind === "site-bmc") await noteTarget(client);
  };
}
