// Reads gRPC's messages from a call's HTTP/2 stream. grpc-js has one size limit for a whole server, and buffers,
// inflates and decodes a message before an interceptor sees it, so its own reading cannot be used.
import { on } from "node:events";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { unzip, unzipSync } from "node:zlib";
import { type ServerInterceptingCallInterface, status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import { exhausted } from "../refusals.ts";
import { describeBytes, KIB } from "./limits.ts";

const HEADER_BYTES = 5;
export const LARGE_BYTES = 64 * KIB;

/** Two private fields of grpc-js's innermost call. Every test of the API fails if a new version moves them. */
interface Transport {
  stream: Readable;
  incomingEncoding: string;
}

export interface FrameOptions {
  /** For all the messages of the call together, both as sent and inflated. */
  maxBytes: number;
  /** Awaited before more than LARGE_BYTES are held. Meanwhile HTTP/2's flow control holds the sender back. */
  beforeLarge(): Promise<void>;
  signal: AbortSignal;
}

export const malformed = (): RpcError => new RpcError(status.INTERNAL, "the request cannot be decoded");
const isTooLong = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";

/** Returns the function that reads exactly so many bytes, or gives undefined if the stream ends before the first. */
function byteReader(stream: Readable, signal: AbortSignal): (length: number) => Promise<Buffer | undefined> {
  stream.removeAllListeners("data");
  const chunks = on(stream, "data", { signal, close: ["end"], highWaterMark: 1 });
  stream.resume();
  let rest: Buffer = Buffer.alloc(0);
  return async (length) => {
    const bytes = Buffer.allocUnsafe(length);
    for (let filled = 0; filled < length; ) {
      if (rest.length === 0) {
        const next = await chunks.next();
        if (next.done && filled > 0) throw malformed();
        if (next.done) return undefined;
        [rest] = next.value;
      }
      const copied = rest.copy(bytes, filled);
      filled += copied;
      rest = rest.subarray(copied);
    }
    return bytes;
  };
}

export async function* readFrames(
  call: ServerInterceptingCallInterface,
  { maxBytes, beforeLarge, signal }: FrameOptions,
): AsyncGenerator<Buffer> {
  const { stream, incomingEncoding } = call as unknown as Transport;
  const tooLarge = (): RpcError =>
    exhausted(`the request is larger than ${describeBytes(maxBytes)}, which is this method's limit`);

  async function inflate(bytes: Buffer): Promise<Buffer> {
    if (incomingEncoding === "identity") return bytes;
    if (incomingEncoding !== "gzip" && incomingEncoding !== "deflate")
      throw new RpcError(status.UNIMPLEMENTED, "a request can be compressed only with gzip or deflate");
    try {
      return unzipSync(bytes, { maxOutputLength: LARGE_BYTES });
    } catch (error) {
      if (!isTooLong(error)) throw malformed();
    }
    if (maxBytes <= LARGE_BYTES) throw tooLarge();
    await beforeLarge();
    return promisify(unzip)(bytes, { maxOutputLength: maxBytes, chunkSize: 1024 * KIB }).catch((error: unknown) => {
      throw isTooLong(error) ? tooLarge() : malformed();
    });
  }

  const read = byteReader(stream, signal);
  let left = maxBytes;
  for (let header = await read(HEADER_BYTES); header; header = await read(HEADER_BYTES)) {
    const length = header.readUInt32BE(1);
    if (length > left) throw tooLarge();
    if (length > LARGE_BYTES) await beforeLarge();
    const sent = await read(length);
    if (!sent) throw malformed();
    const message = header[0] === 1 ? await inflate(sent) : sent;
    left -= Math.max(length, message.length);
    if (left < 0) throw tooLarge();
    yield message;
  }
}
