import type * as wire from '../generated/mayfly/wire.mayfly.js';
import type { Int64 } from '../protobuf/int64.js';
import { Decoder } from '../schema/decode.js';
import { encodeMessage } from '../schema/encode.js';
import type { Value } from '../schema/fields.js';
import type { Init, MessageType } from '../schema/types.js';

/**
 * A message of the protocol as it is received. Its 64-bit fields are Int64, or 0n if they are absent, and its bytes are
 * views of the input.
 */
export type Received<T> = T extends bigint
  ? Int64
  : T extends Uint8Array
    ? T
    : T extends (infer Item)[]
      ? Received<Item>[]
      : T extends object
        ? { [Property in keyof T]: Received<T[Property]> }
        : T;

export type Tick = Received<wire.Tick>;

/** Enough for a room host's longest reply. */
const maxMessageMemory = 64 << 20;

export function envelopeDecoder(maxBytes = maxMessageMemory): Decoder {
  const decoder = new Decoder();
  decoder.isEnvelope = true;
  decoder.maxBytes = maxBytes;
  return decoder;
}

/** Returns undefined if the bytes are malformed. */
export function parse<T>(type: MessageType<T>, bytes: Uint8Array): Received<T> | undefined {
  try {
    return envelopeDecoder().decode(type.structure, bytes) as Received<T>;
  } catch {
    return undefined;
  }
}

/** Unlike MessageType.encode(), this trusts the value, and does not copy it. */
export function serialise<T>(type: MessageType<T>, message: Init<NoInfer<T>>): Uint8Array {
  return encodeMessage(type.structure, message as Value);
}

// These are in the order of their numbers on the wire.

export const authorities = ['NotAuthoritative', 'Authoritative', 'LossImminent'] as const;
export type Authority = (typeof authorities)[number];

export const commandStatuses = [
  'Success',
  'Timeout',
  'NotFound',
  'AuthorityLost',
  'PermissionDenied',
  'ApplicationError',
  'InternalError',
  'Overloaded',
  'Disconnected',
] as const;
export type CommandStatus = (typeof commandStatuses)[number];

export type RemovalReason = 'Deleted' | 'OutOfView' | 'Disconnected' | 'Unloaded' | 'Mispredicted' | 'InputDropped';
