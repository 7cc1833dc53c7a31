import { checkOptions, UsageError } from '../errors.js';
import { toText } from '../protobuf/bytes.js';
import { commandStatuses, type CommandStatus, type Tick } from '../replica/messages.js';
import type { Decoder } from '../schema/decode.js';
import type { Immutable } from '../schema/types.js';
import type { CommandChannel } from './channels.js';
import type { Core } from './core.js';
import type { Entity } from './entity.js';
import { decodePayload } from './incoming_requests.js';

export interface RequestOptions {
  /** The entity on which the response appears. If it is gone by then, or not given, that is `world.connection`. */
  readonly from?: Entity;
  /** In real time. The default is 5,000. */
  readonly timeoutMs?: number;
  /** Any value, which comes back with the response. It is never sent. */
  readonly context?: unknown;
}

export interface CommandResponse<Request, Response> {
  /** What `request()` returned. */
  readonly id: number;
  readonly status: CommandStatus;
  /** Whether the status is Success. */
  readonly ok: boolean;
  /** The reason for a failure. */
  readonly message: string;
  /** Has default values unless `ok`. */
  readonly response: Immutable<Response>;
  readonly request: Immutable<Request>;
  readonly context: unknown;
}

type OnResponse = (response: CommandResponse<unknown, unknown>) => void;

interface Pending {
  readonly channel: CommandChannel;
  readonly request: unknown;
  readonly options: RequestOptions;
  readonly deadline: number;
  readonly onResponse: OnResponse | undefined;
}

export interface Outcome {
  readonly id: number;
  readonly status: CommandStatus;
  readonly message?: string;
  readonly response?: unknown;
}

/** This client's requests. It enforces their timeouts itself, so each gets one response whatever the server does. */
export class OutgoingRequests {
  readonly #core: Core;
  readonly #pending = new Map<number, Pending>();
  readonly #resolved: [Pending, Outcome][] = [];
  #lastId = 0;
  #earliestDeadline = Infinity;

  constructor(core: Core) {
    this.#core = core;
  }

  open(
    channel: CommandChannel,
    target: bigint,
    init: unknown,
    options: RequestOptions,
    onResponse?: OnResponse,
  ): number {
    checkOptions(options, ['from', 'timeoutMs', 'context']);
    const { timeoutMs = 5000 } = options;
    if (!(timeoutMs > 0)) throw new UsageError("a request's timeoutMs must be positive");
    const { type } = channel;
    const request: unknown = type.request.create(init);
    const payload = type.request.encode(request);
    const deadline = this.#core.clock.now() + Math.min(timeoutMs, 2 ** 32 - 1);
    const id = ++this.#lastId;
    this.#pending.set(id, { channel, request, options, deadline, onResponse });
    this.#earliestDeadline = Math.min(this.#earliestDeadline, deadline);
    this.#core.outbox.request({ id, entity: target, component: type.componentId, command: type.id, payload });
    return id;
  }

  /** Undefined once the request has had its response. */
  deadlineOf(id: number): number | undefined {
    return this.#pending.get(id)?.deadline;
  }

  decode(responses: Tick['responses'], decoder: Decoder): Outcome[] {
    return responses.flatMap(({ id: wireId, status: number, payload }): Outcome | [] => {
      const id = Number(wireId);
      const status = commandStatuses[number]!;
      const type = this.#pending.get(id)?.channel.type.response;
      if (!type) return [];
      decoder.charge(2 * payload.length);
      if (status !== 'Success') return { id, status, message: toText(payload) };
      const response = decodePayload(type.structure, payload, decoder);
      return response
        ? { id, status, response }
        : { id, status: 'InternalError', message: 'the response could not be decoded' };
    });
  }

  /** A late or second response is dropped. */
  resolve(outcome: Outcome): void {
    const pending = this.#pending.get(outcome.id);
    this.#pending.delete(outcome.id);
    if (pending) this.#resolved.push([pending, outcome]);
  }

  disconnectAll(message: string): void {
    for (const id of this.#pending.keys()) this.resolve({ id, status: 'Disconnected', message });
  }

  expire(now: number): void {
    if (now < this.#earliestDeadline) return;
    const overdue = [...this.#pending].filter(([, { deadline }]) => deadline <= now);
    for (const [id] of overdue.sort(([, left], [, right]) => left.deadline - right.deadline))
      this.resolve({ id, status: 'Timeout', message: 'no answer came in time' });
    this.#earliestDeadline = Infinity;
    for (const { deadline } of this.#pending.values())
      this.#earliestDeadline = Math.min(this.#earliestDeadline, deadline);
  }

  publish(): void {
    if (this.#resolved.length === 0) return;
    const { store, connection } = this.#core;
    for (const [{ channel, request, options, onResponse }, outcome] of this.#resolved.splice(0)) {
      const { id, status, message = '', response = channel.type.response.create() as unknown } = outcome;
      const item = { id, status, ok: status === 'Success', message, response, request, context: options.context };
      channel.responses.post(store.contains(options.from) ? options.from : connection, item);
      onResponse?.(item);
    }
  }
}
