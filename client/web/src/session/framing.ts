import { WireType, Writer } from '../protobuf/writer.js';

export const enum Kind {
  Heartbeat = 1,
  Hello = 2,
  Welcome = 3,
  Ready = 4,
  Goodbye = 5,
  Tick = 6,
  PeerFrame = 7,
  Pulse = 8,
  Resumed = 9,
  Records = 10,
  RoomReply = 11,
}

/** "MFLY", the first bytes in each direction. */
export const preamble = Uint8Array.of(0x4d, 0x46, 0x4c, 0x59);

export interface Message {
  readonly kind: number;
  /** Valid until more input arrives. */
  readonly body: Uint8Array;
}

export interface Header {
  readonly kind: number;
  /** These are offsets in the input. */
  readonly bodyStart: number;
  readonly end: number;
}

/** These messages belong to the session, and are delivered exactly once across links. */
export const outlivesLink = (kind: number): boolean => kind === Kind.Tick || kind === Kind.PeerFrame;

export function frame(kind: number, body: Uint8Array): Uint8Array {
  return new Writer().scalar(WireType.Varint, kind).scalar(WireType.Varint, body.length).raw(body).finish();
}

export function readHeader(input: Uint8Array, start: number): Header | 'incomplete' | 'malformed' {
  if (start >= input.length) return 'incomplete';
  const kind = input[start]!;
  if (kind < Kind.Heartbeat || kind > Kind.RoomReply) return 'malformed';
  let size = 0;
  for (let index = 0, scale = 1; index < 10; index++, scale *= 128) {
    const bodyStart = start + index + 2;
    if (bodyStart > input.length) return 'incomplete';
    const byte = input[bodyStart - 1]!;
    size += (byte & 0x7f) * scale;
    if (byte < 0x80) return { kind, bodyStart, end: bodyStart + size };
  }
  return 'malformed';
}

/** Visits the whole messages from `start` on, and returns where they end. */
export function eachMessage(input: Uint8Array, start: number, visit: (header: Header, start: number) => void): number {
  for (;;) {
    const header = readHeader(input, start);
    if (typeof header === 'string' || header.end > input.length) return start;
    visit(header, start);
    start = header.end;
  }
}
