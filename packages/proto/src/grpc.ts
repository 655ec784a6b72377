// Promises in place of grpc-js's callbacks, typed from a generated service definition.
import {
  type CallOptions,
  type Client,
  type ClientReadableStream,
  Metadata,
  type MethodDefinition,
  type ServerUnaryCall,
  type ServerWritableStream,
  type sendUnaryData,
  status,
  type UntypedServiceImplementation,
} from "@grpc/grpc-js";

interface Method {
  readonly path: string;
  readonly responseStream: boolean;
  readonly requestSerialize: (request: never) => Buffer;
  readonly requestDeserialize: (bytes: Buffer) => unknown;
  readonly responseSerialize: (response: never) => Buffer;
  readonly responseDeserialize: (bytes: Buffer) => unknown;
}

export type Service = Readonly<Record<string, Method>>;
export type RequestOf<M extends Method> = ReturnType<M["requestDeserialize"]>;
export type ResponseOf<M extends Method> = ReturnType<M["responseDeserialize"]>;

export interface RpcOptions extends CallOptions {
  metadata?: Metadata;
  /** For a unary call: added to the metadata that it would have anyway. */
  headers?: Record<string, string>;
}

export type RpcClient<S extends Service> = {
  [Name in keyof S]: (
    request: RequestOf<S[Name]>,
    options?: RpcOptions,
  ) => S[Name]["responseStream"] extends true
    ? ClientReadableStream<ResponseOf<S[Name]>>
    : Promise<ResponseOf<S[Name]>>;
};

/** Binds a service to a connection. `defaults` is asked at each call, so it can give a fresh deadline, which streams ignore. */
export function rpcClient<S extends Service>(service: S, client: Client, defaults?: () => RpcOptions): RpcClient<S> {
  const bind = ({ path, responseStream, requestSerialize, responseDeserialize }: Method) => {
    return (request: never, options?: RpcOptions): unknown => {
      if (responseStream) {
        const { metadata = defaults?.().metadata ?? new Metadata(), ...rest } = options ?? {};
        return client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, metadata, rest);
      }
      const { metadata: given, headers = {}, ...rest } = { ...defaults?.(), ...options };
      const metadata = given?.clone() ?? new Metadata();
      for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
      return new Promise((resolve, reject) => {
        client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, metadata, rest, (error, reply) =>
          error ? reject(error) : resolve(reply),
        );
      });
    };
  };
  return Object.fromEntries(Object.entries(service).map(([name, method]) => [name, bind(method)])) as RpcClient<S>;
}

/** A stream's messages, until the caller leaves the loop or `signal` aborts. Either cancels the call. */
export async function* messagesOf<Message>(
  stream: ClientReadableStream<Message>,
  signal?: AbortSignal,
): AsyncGenerator<Message> {
  const cancel = (): void => stream.cancel();
  // Cancelling is reported as an error, after the loop has stopped listening.
  stream.on("error", () => {});
  signal?.addEventListener("abort", cancel);
  try {
    if (!signal?.aborted) yield* stream;
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

/** The trailer in which the API sends a signalbox.v1.Refusal. */
export const REFUSAL_TRAILER = "signalbox-refusal-bin";

/** Thrown by a handler to answer with this status. */
export class RpcError extends Error {
  readonly code: status;
  /** The trailers. */
  readonly metadata: Metadata;

  constructor(code: status, message: string, metadata: Metadata = new Metadata()) {
    super(message);
    this.code = code;
    this.metadata = metadata;
  }
}

export type RpcCall = ServerUnaryCall<unknown, unknown>;

export type RpcHandlers<S extends Service> = {
  [Name in keyof S]: S[Name]["responseStream"] extends true
    ? (request: RequestOf<S[Name]>, call: RpcCall, ended: AbortSignal) => AsyncIterable<ResponseOf<S[Name]> | Buffer>
    : (request: RequestOf<S[Name]>, call: RpcCall) => ResponseOf<S[Name]> | Promise<ResponseOf<S[Name]>>;
};

/** Lets a stream's handler give a message that is already encoded, as when many streams send the same. */
export function passingEncoded(service: Service): Service {
  const methods = Object.entries(service).map(([name, method]) => {
    const responseSerialize = (response: never): Buffer =>
      Buffer.isBuffer(response) ? response : method.responseSerialize(response);
    return [name, { ...method, responseSerialize }];
  });
  return Object.fromEntries(methods);
}

type Unexpected = (error: unknown, method: string) => RpcError;

/** For `Server.addService`. A method with no handler answers UNIMPLEMENTED. */
export function rpcImplementation<S extends Service>(
  service: S,
  handlers: Partial<RpcHandlers<S>>,
  unexpected: Unexpected = (error) => new RpcError(status.INTERNAL, String(error)),
): UntypedServiceImplementation {
  const implementation: UntypedServiceImplementation = {};
  for (const [name, handler] of Object.entries(handlers) as [string, (...args: unknown[]) => unknown][]) {
    const { responseStream } = service[name] as Pick<MethodDefinition<unknown, unknown>, "responseStream">;
    const asStatus = (error: unknown): RpcError => (error instanceof RpcError ? error : unexpected(error, name));

    const unary = async (call: RpcCall, answer: sendUnaryData<unknown>): Promise<void> => {
      try {
        answer(null, await handler(call.request, call));
      } catch (error) {
        answer(asStatus(error));
      }
    };
    const streaming = async (call: ServerWritableStream<unknown, unknown>): Promise<void> => {
      const ended = new AbortController();
      let written = Promise.withResolvers<unknown>();
      call.on("cancelled", () => {
        ended.abort();
        written.resolve(undefined);
      });
      try {
        for await (const message of handler(call.request, call, ended.signal) as AsyncIterable<unknown>) {
          if (ended.signal.aborted) break;
          // Each write is awaited, so a client that does not read holds one message and not a buffer of them.
          written = Promise.withResolvers();
          call.write(message, written.resolve);
          await written.promise;
        }
        call.end();
      } catch (error) {
        if (!ended.signal.aborted) call.emit("error", asStatus(error));
      }
    };
    implementation[name] = responseStream ? streaming : unary;
  }
  return implementation;
}
