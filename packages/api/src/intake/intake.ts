// Reads a call's request within its limits, and only then lets it be decoded.
import {
  type Metadata,
  ServerInterceptingCall,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
  type ServerMethodDefinition,
  status,
} from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import type { Settings } from "@signalbox/service/settings";
import { callerOf } from "../access/guard.ts";
import { ruleFor } from "../access/rules.ts";
import { exhausted } from "../refusals.ts";
import { countValues } from "./count.ts";
import { LARGE_BYTES, malformed, readFrames } from "./frames.ts";
import { type MethodLimits, methodLimits } from "./limits.ts";
import { type Holder, Places, Turns } from "./shares.ts";

const LARGE_VALUES = 1000;
/** Only reflection takes more than one message. */
const MAX_MESSAGES = 1000;
/** A sender that stalls would otherwise keep its turn. */
const ARRIVAL_MS = 120_000;
/** A stream's handler gives no sign of having ended after a cancellation, so its turn is kept for this long. */
const WIND_DOWN_MS = 5000;

type Listener = Parameters<ServerInterceptingCallInterface["start"]>[0];
type Method = ServerMethodDefinition<unknown, unknown>;

interface Shared {
  places: Places;
  turns: Turns;
  limitsOf(path: string): MethodLimits;
  hasCertificates: boolean;
}

class LimitedCall extends ServerInterceptingCall {
  readonly #method: Method;
  readonly #inner: ServerInterceptingCallInterface;
  readonly #shared: Shared;
  readonly #ended = new AbortController();
  readonly #places = new DisposableStack();
  #started: { listener: Listener; metadata: Metadata } | undefined;
  #requests: AsyncGenerator<unknown> | undefined;
  #turn: Promise<() => void> | undefined;
  #arrival: NodeJS.Timeout | undefined;
  #isWithHandler = false;
  #hasStatus = false;

  constructor(method: Method, inner: ServerInterceptingCallInterface, shared: Shared) {
    super(inner);
    this.#method = method;
    this.#inner = inner;
    this.#shared = shared;
  }

  override start(listener: Listener): void {
    this.#inner.start({
      onReceiveMetadata: (metadata) => {
        this.#started = { listener, metadata };
        listener.onReceiveMetadata(metadata);
      },
      onReceiveMessage() {},
      onReceiveHalfClose() {},
      // This comes at the end of every call. A handler that is at work goes on, and so keeps its turn until it answers.
      onCancel: () => {
        this.#ended.abort(null);
        this.#places.dispose();
        if (!this.#isWithHandler) this.#endTurn();
        else if (this.#turn && this.#method.responseStream) setTimeout(() => this.#endTurn(), WIND_DOWN_MS).unref();
        listener.onCancel();
      },
    });
  }

  /** grpc-js asks for the first message once the guard has let the call in. */
  override startRead(): void {
    if (!this.#started || this.#ended.signal.aborted) return;
    const { listener, metadata } = this.#started;
    this.#requests ??= this.#read(metadata);
    this.#requests.next().then(
      ({ done, value }) => {
        if (this.#ended.signal.aborted) return;
        if (!done) return listener.onReceiveMessage(value);
        clearTimeout(this.#arrival);
        this.#isWithHandler = true;
        // A power call lasts as long as its slowest switch, and the next may be an emergency.
        if (ruleFor(this.#method.path)?.hasOwnLane) this.#endTurn();
        listener.onReceiveHalfClose();
      },
      (error: unknown) => this.#refuse(error instanceof RpcError ? error : malformed()),
    );
  }

  override sendMessage(...args: Parameters<ServerInterceptingCall["sendMessage"]>): void {
    this.#endTurn();
    // A message after the status would reset the stream, and the client would never learn why it was refused.
    if (!this.#hasStatus) super.sendMessage(...args);
  }

  override sendStatus(...args: Parameters<ServerInterceptingCall["sendStatus"]>): void {
    this.#endTurn();
    this.#hasStatus = true;
    super.sendStatus(...args);
  }

  #refuse({ code, message }: RpcError): void {
    this.sendStatus({ code, details: message });
  }

  #endTurn(): void {
    clearTimeout(this.#arrival);
    this.#turn?.then(
      (end) => end(),
      () => {},
    );
    this.#turn = undefined;
  }

  #holder(metadata: Metadata): Holder {
    const { needs = "anybody", hasOwnLane } = ruleFor(this.#method.path) ?? {};
    const { name, via, role } = callerOf({ metadata });
    const isVouchedFor = this.#shared.hasCertificates && role !== undefined;
    const source = isVouchedFor ? (via ?? name) : (this.getConnectionInfo().remoteAddress ?? "");
    return { lane: hasOwnLane ? this.#method.path : needs, name, source };
  }

  async #awaitTurn(holder: Holder): Promise<void> {
    if (this.#turn) return;
    const { signal } = this.#ended;
    signal.throwIfAborted();
    this.#turn = this.#shared.turns.take(holder, signal);
    await this.#turn;
    signal.throwIfAborted();
    const late = `a large request must arrive within ${ARRIVAL_MS / 1000} s`;
    this.#arrival = setTimeout(() => this.#refuse(new RpcError(status.DEADLINE_EXCEEDED, late)), ARRIVAL_MS);
  }

  async *#read(metadata: Metadata): AsyncGenerator<unknown> {
    const { path, requestStream, responseStream, requestDeserialize } = this.#method;
    const { places, limitsOf } = this.#shared;
    const { signal } = this.#ended;
    const limits = limitsOf(path);
    const holder = this.#holder(metadata);
    const takePlaces = (amount: number): void => {
      signal.throwIfAborted();
      this.#places.defer(places.take(holder, amount));
    };
    if (responseStream || !ruleFor(path)?.needs) takePlaces(1);

    let messages = 0;
    const beforeLarge = (): Promise<void> => this.#awaitTurn(holder);
    for await (const bytes of readFrames(this.#inner, { maxBytes: limits.bytes, beforeLarge, signal })) {
      if (++messages > MAX_MESSAGES) throw exhausted(`a call may have at most ${MAX_MESSAGES} messages`);
      if (messages > 1 && !requestStream) throw new RpcError(status.UNIMPLEMENTED, "this method takes one message");
      const values = limits.request ? countValues(bytes, limits.request, limits.values) : 0;
      const weight = Math.ceil(Math.max(bytes.length / LARGE_BYTES, values / LARGE_VALUES));
      if (weight > 1) await beforeLarge();
      // A stream keeps its request for as long as it is open, so a large one counts as several.
      if (weight > 1 && responseStream) takePlaces(weight - 1);
      yield requestDeserialize(bytes);
    }
  }
}

/** Must be the first interceptor, which is the one that is given grpc-js's own call. */
export function intake({ listen_mode }: Settings): ServerInterceptor {
  const hasCertificates = listen_mode === "tls";
  const shared = { places: new Places(), turns: new Turns(), limitsOf: methodLimits(), hasCertificates };
  return (method, call) => new LimitedCall(method, call, shared);
}
