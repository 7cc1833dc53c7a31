import { ConnectionError, messageOf } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import { printable, toText } from '../protobuf/bytes.js';
import type { Int64 } from '../protobuf/int64.js';
import { parse, type Received } from '../replica/messages.js';
import { findConflicts } from '../schema/compatibility.js';
import { layOut, type Layout } from '../schema/layout.js';
import { Schema } from '../schema/schema.js';
import { Kind, type Message } from './framing.js';
import { decodeRoomInfo, type RoomInfo } from './room_messages.js';

export const protocolVersion = 3;

/** A client's name, and the attributes that access rules match. */
export interface Identity {
  readonly name: string;
  readonly attributes: readonly string[];
}

/** What the server's Welcome tells a client. */
export interface Admission {
  /** The server's schema, which is the one on the wire. */
  readonly schema: Schema;
  readonly layouts: ReadonlyMap<number, Layout>;
  readonly identity: Identity;
  readonly client: Int64;
  /** Empty if the session cannot be resumed. */
  readonly resumeKey: Uint8Array;
  readonly ticksPerSecond: number;
  readonly timeoutMs: number;
  readonly room: RoomInfo | undefined;
}

export function decodeIdentity({ name, attributes }: Received<wire.Identity>): Identity {
  return { name: toText(name), attributes: attributes.map(toText) };
}

/** Throws ConnectionError unless the message is a Welcome whose schema is compatible with `own`. */
export function readWelcome({ kind, body }: Message, own: Schema): Admission {
  const welcome = kind === Kind.Welcome ? parse(wire.Welcome, body) : undefined;
  const precision = welcome?.positionPrecision ?? NaN;
  if (!welcome || !(precision === 0 || (precision >= 1e-9 && precision <= 1e9)))
    throw new ConnectionError('ProtocolError', "the server's welcome is malformed");
  if (welcome.protocolVersion !== protocolVersion) {
    const message = `the server chose protocol version ${welcome.protocolVersion}, which this client does not speak`;
    throw new ConnectionError('VersionMismatch', message);
  }

  let schema: Schema;
  let layouts: Map<number, Layout>;
  try {
    schema = Schema.parse(new Uint8Array(welcome.descriptors));
    layouts = layOut(schema, precision);
  } catch (error) {
    throw new ConnectionError('SchemaMismatch', printable(`the server's schema is not valid: ${messageOf(error)}`));
  }
  const [conflict, ...more] = findConflicts(schema, own);
  if (conflict !== undefined) {
    const rest = more.length === 0 ? '' : ` (and ${more.length} more)`;
    throw new ConnectionError('SchemaMismatch', `the schemas do not match: ${conflict}${rest}`);
  }
  return {
    schema,
    layouts,
    identity: decodeIdentity(welcome.identity),
    client: welcome.client,
    resumeKey: new Uint8Array(welcome.resumeKey),
    ticksPerSecond: welcome.ticksPerSecond,
    timeoutMs: welcome.timeoutMs,
    room: welcome.room.name.length === 0 ? undefined : decodeRoomInfo(welcome.room),
  };
}
