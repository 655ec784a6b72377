// Follows a log by its name, as `tail -F` does.
import { open, stat } from "node:fs/promises";

const PIECE_BYTES = 65_536;

export interface Tail {
  path: string;
  /** Hands on what has been written since the last call. One call at a time. */
  read(): Promise<void>;
  close(): Promise<void>;
}

/**
 * Starts at the end, so that nothing old is replayed. `newReader` is called again whenever the file begins anew, after a
 * rotation or a truncation. Its reader gets one character for each byte.
 */
export async function openTail(path: string, newReader: () => (piece: string) => void): Promise<Tail> {
  let file = await open(path);
  let position = (await file.stat()).size;
  let reader = newReader();
  const buffer = Buffer.alloc(PIECE_BYTES);

  function beginAnew(): void {
    position = 0;
    reader = newReader();
  }

  async function drain(): Promise<void> {
    for (;;) {
      const { bytesRead } = await file.read({ buffer, position });
      if (bytesRead === 0) return;
      position += bytesRead;
      reader(buffer.toString("latin1", 0, bytesRead));
    }
  }

  return {
    path,
    async read() {
      // The name is looked up first, so that the old file is read to its very end once another has taken its place.
      const named = await stat(path).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") throw error;
      });
      const held = await file.stat();
      if (held.size < position) beginAnew();
      await drain();
      if (!named || named.ino === held.ino) return;
      const old = file;
      file = await open(path);
      beginAnew();
      await old.close();
      await drain();
    },
    close: () => file.close(),
  };
}
