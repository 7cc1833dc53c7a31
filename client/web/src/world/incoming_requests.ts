import { MalformedError, messageOf } from '../errors.js';
import type { Int64 } from '../protobuf/int64.js';
import type { HeldRow } from '../replica/held_rows.js';
import { isHeld } from '../replica/held_rows.js';
import type { Tick } from '../replica/messages.js';
import type { Decoder } from '../schema/decode.js';
import type { Structure, Value } from '../schema/fields.js';
import type { Immutable, Init } from '../schema/types.js';
import { decodeIdentity, type Identity } from '../session/handshake.js';
import type { CommandChannel } from './channels.js';
import type { Core } from './core.js';

/** A command to handle. Keep it to answer in a later frame. Only the first answer counts. */
export interface CommandRequest<Request, Response> {
  readonly payload: Immutable<Request>;
  readonly caller: Identity;
  respond(response?: Init<Response>): void;
  /** Responds once the server's store has written all changes so far to disk. */
  respondDurably(response?: Init<Response>): void;
  /** The caller gets ApplicationError, with this message. */
  fail(message: string): void;
}

export interface WaitingRequest {
  readonly id: Int64;
  /** Undefined if the grant of authority that the request is for has ended. */
  readonly row: HeldRow | undefined;
  readonly deadlineMs: number;
  readonly caller: Identity;
  readonly channel: CommandChannel | undefined;
  readonly payload: Value | undefined;
  readonly bytes: number;
}

/** A payload that does not decode fails its own request, and not the connection. */
export function decodePayload(type: Structure, bytes: Uint8Array, decoder: Decoder): Value | undefined {
  try {
    return decoder.decode(type, bytes);
  } catch (error) {
    if (error instanceof MalformedError) return undefined;
    throw error;
  }
}

/** The requests that one connection has brought, until a frame shows them. */
export class IncomingRequests {
  /** The server's id of the newest, or 0. */
  newestId: Int64 = 0;
  /** The session's clock, on which deadlines are. */
  nowMs: () => number = () => 0;
  readonly #core: Core;
  #waiting: WaitingRequest[] = [];

  constructor(core: Core) {
    this.#core = core;
  }

  decode(requests: Tick['requests'], decoder: Decoder): WaitingRequest[] {
    return requests.map(({ id, entity, component, command, epoch, deadlineMs, caller, payload: bytes }) => {
      const before = decoder.bytes;
      const row = this.#core.projection!.replica.findHeld(entity, component);
      const channel = this.#core.channels.commandWithId(component, command);
      decoder.charge(
        caller.attributes.reduce((size, { length }) => size + 32 + 2 * length, 256 + 2 * caller.name.length),
      );
      return {
        id,
        row: row?.epoch === epoch ? row : undefined,
        deadlineMs: Number(deadlineMs) || Infinity,
        caller: decodeIdentity(caller),
        channel,
        payload: channel && decodePayload(channel.type.request.structure, bytes, decoder),
        bytes: decoder.bytes - before,
      };
    });
  }

  add(requests: readonly WaitingRequest[]): void {
    for (const request of requests) {
      if (request.id > this.newestId && request.deadlineMs > this.nowMs()) this.newestId = request.id;
      this.#waiting.push(request);
    }
  }

  /** The server has already answered a request that has timed out, or whose grant has ended. */
  forgetStale(): void {
    if (this.#waiting.length === 0) return;
    const now = this.nowMs();
    this.#waiting = this.#waiting.filter(({ row, deadlineMs, bytes }) => {
      const isLive = row !== undefined && isHeld(row) && deadlineMs > now;
      if (!isLive) this.#core.queuedBytes -= bytes;
      return isLive;
    });
  }

  publish(): void {
    if (this.#waiting.length === 0) return;
    this.forgetStale();
    // An answer to a request from an earlier connection goes to that connection's outbox, which is never sent.
    const { outbox, store } = this.#core;
    for (const { id, row, caller, channel, payload } of this.#waiting.splice(0)) {
      if (!channel) {
        outbox.answer(id, 'NotFound', 'the peer with authority has no code for this command');
      } else if (!payload) {
        outbox.answer(id, 'InternalError', 'the request could not be decoded');
      } else {
        // A response is often computed from the payload, so throwing would let a caller stop this client.
        const respond = (response: unknown = {}, isDurable = false): void => {
          try {
            outbox.answer(id, 'Success', channel.type.response.encode(response), isDurable);
          } catch (error) {
            outbox.answer(id, 'InternalError', 'the response could not be encoded');
            this.#core.logger.error(messageOf(error));
          }
        };
        const request: CommandRequest<unknown, unknown> = {
          payload,
          caller,
          respond: (response) => respond(response),
          respondDurably: (response) => respond(response, true),
          fail: (message) => outbox.answer(id, 'ApplicationError', String(message)),
        };
        channel.requests.post(store.entities[row!.record.index]!, request);
      }
    }
  }
}
