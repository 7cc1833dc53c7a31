import { WireType } from './writer.js';
import { check } from '../errors.js';

const maxPrefixBytes = 5;
const maxGroupNesting = 32;

/**
 * Reads Protobuf's wire format, and throws MalformedError where the C++ parser fails. Unlike a library's reader, it
 * allocates nothing for a 64-bit number.
 */
export class Reader {
  position = 0;
  end: number;
  /** The halves of the last scalar. */
  low = 0;
  high = 0;

  constructor(readonly bytes: Uint8Array) {
    this.end = bytes.length;
  }

  varint(): void {
    let low = 0;
    let high = 0;
    for (let shift = 0; ; shift += 7) {
      check(this.position < this.end && shift < 70);
      const byte = this.bytes[this.position++]!;
      const bits = byte & 0x7f;
      if (shift < 32) low |= bits << shift;
      if (shift >= 28) high |= shift === 28 ? bits >> 4 : bits << (shift - 32);
      if (byte < 0x80) break;
    }
    this.low = low;
    this.high = high;
  }

  /** A varint that counts something. It is rounded above 2^53, which is over every limit. */
  count(): number {
    if (this.position < this.end && this.bytes[this.position]! < 0x80) return this.bytes[this.position++]!;
    this.varint();
    return this.high === 0 && this.low >= 0 ? this.low : (this.high >>> 0) * 2 ** 32 + (this.low >>> 0);
  }

  unzigzag(): void {
    const sign = -(this.low & 1);
    this.low = ((this.low >>> 1) | (this.high << 31)) ^ sign;
    this.high = (this.high >>> 1) ^ sign;
  }

  scalar(type: number): void {
    if (type === WireType.Varint) return this.varint();
    this.low = this.#word();
    this.high = type === WireType.Bit64 ? this.#word() : 0;
  }

  /** The field's number is `tag >>> 3`, and its wire type is `tag & 7`. */
  tag(): number {
    const tag = this.#prefix();
    check(tag >= 8 && tag < 2 ** 32);
    return tag;
  }

  /** Narrows the reader to a delimited field's payload. Returns the `end` to restore afterwards. */
  enter(): number {
    const size = this.#prefix();
    const outerEnd = this.end;
    check(size <= outerEnd - this.position);
    this.end = this.position + size;
    return outerEnd;
  }

  /** A view of a delimited field's payload. */
  delimited(): Uint8Array {
    const start = this.advance(this.#prefix());
    return this.bytes.subarray(start, this.position);
  }

  /** Returns the position before the skipped bytes. */
  advance(size: number): number {
    check(size <= this.end - this.position);
    this.position += size;
    return this.position - size;
  }

  skip(tag: number, groupDepth = 0): void {
    const type: number = tag & 7;
    if (type === WireType.LengthDelimited) {
      this.advance(this.#prefix());
    } else if (type === WireType.StartGroup) {
      check(groupDepth < maxGroupNesting);
      for (let inner = this.tag(); inner !== tag + 1; inner = this.tag()) this.skip(inner, groupDepth + 1);
    } else {
      check(type === WireType.Varint || type === WireType.Bit64 || type === WireType.Bit32);
      this.scalar(type);
    }
  }

  #prefix(): number {
    const start = this.position;
    const prefix = this.count();
    check(this.position - start <= maxPrefixBytes);
    return prefix;
  }

  #word(): number {
    const { bytes } = this;
    const at = this.advance(4);
    return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
  }
}

/** Calls `visit` with each field's tag and its bytes, tag included. */
export function eachField(bytes: Uint8Array, visit: (tag: number, field: Uint8Array) => void): void {
  const reader = new Reader(bytes);
  while (reader.position < reader.end) {
    const start = reader.position;
    const tag = reader.tag();
    reader.skip(tag);
    visit(tag, bytes.subarray(start, reader.position));
  }
}

/** The payload of one whole delimited field. */
export function payloadOf(field: Uint8Array): Uint8Array {
  const reader = new Reader(field);
  reader.tag();
  return reader.delimited();
}
