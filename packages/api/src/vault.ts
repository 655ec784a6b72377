import { busClient } from "@signalbox/bus";
import type { VaultServiceService as PublicVault } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { VaultServiceService } from "@signalbox/proto/internal";
import type { ApiContext } from "./context.ts";
import { readText } from "./fields.ts";
import { pageOf, pageSize, readPageToken } from "./paging.ts";

const MAX_PATH_BYTES = 1024;
/** Below the vault's own limit, which keeps a page within one message. */
const MAX_PAGE_SIZE = 400;

export function vaultHandlers({ bus }: ApiContext): RpcHandlers<typeof PublicVault> {
  const vault = busClient(bus, VaultServiceService, { name: "credential-vault", timeoutMs: 30_000 });
  return {
    listVaultKeys: () => vault.listKeys({}),

    async listVaultAccesses(request) {
      const size = Math.min(pageSize(request.pageSize), MAX_PAGE_SIZE);
      const { accesses } = await vault.listAccesses({
        pathPrefix: readText("path_prefix", request.pathPrefix, MAX_PATH_BYTES),
        beforeId: BigInt(readPageToken(request.pageToken, (key) => /^\d{1,18}$/.test(key)) ?? 0),
        limit: size + 1,
      });
      const { page, nextPageToken } = pageOf(accesses, size, ({ id }) => String(id));
      return { accesses: page, nextPageToken };
    },
  };
}
