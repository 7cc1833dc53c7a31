import { grown } from './bytes.js';
import { asDouble, asFloat, halves, split, type Int64 } from './int64.js';

export const enum WireType {
  Varint = 0,
  Bit64 = 1,
  LengthDelimited = 2,
  StartGroup = 3,
  Bit32 = 5,
}

/** Writes Protobuf's wire format into one buffer. */
export class Writer {
  size = 0;
  #bytes: Uint8Array = new Uint8Array(64);

  tag(number: number, wireType: number): this {
    return this.scalar(WireType.Varint, number * 8 + wireType);
  }

  scalar(wireType: number, value: Int64): this {
    split(value);
    return this.#halves(wireType, halves[0]!, halves[1]!);
  }

  zigzag(value: Int64): this {
    split(value);
    const [low, high] = [halves[0]!, halves[1]!];
    return this.#halves(WireType.Varint, (low << 1) ^ (high >> 31), ((high << 1) | (low >>> 31)) ^ (high >> 31));
  }

  real(wireType: number, value: number): this {
    (wireType === WireType.Bit32 ? asFloat : asDouble)[0] = value;
    return this.#halves(wireType, halves[0]!, halves[1]!);
  }

  raw(bytes: Uint8Array): this {
    this.#reserve(bytes.length).set(bytes, this.size);
    this.size += bytes.length;
    return this;
  }

  /** Writes a field whose payload `write` writes. Returns the payload's size. */
  delimited(number: number, write: () => void): number {
    const start = this.tag(number, WireType.LengthDelimited).size;
    write();
    const size = this.size - start;
    // The length is written after the payload, and then moved in front of it.
    const length = this.scalar(WireType.Varint, size).#bytes.slice(start + size, this.size);
    this.#bytes.copyWithin(start + length.length, start, start + size).set(length, start);
    return size;
  }

  finish(): Uint8Array {
    return this.#bytes.slice(0, this.size);
  }

  #halves(wireType: number, low: number, high: number): this {
    const bytes = this.#reserve(10);
    if (wireType === WireType.Varint) {
      for (; high !== 0 || low >>> 7 !== 0; low = (low >>> 7) | (high << 25), high >>>= 7)
        bytes[this.size++] = low | 0x80;
      bytes[this.size++] = low;
    } else {
      for (let bit = 0; bit < (wireType === WireType.Bit32 ? 32 : 64); bit += 8)
        bytes[this.size++] = (bit < 32 ? low : high) >> (bit % 32);
    }
    return this;
  }

  #reserve(more: number): Uint8Array {
    if (this.size + more > this.#bytes.length) this.#bytes = grown(this.#bytes, 2 * (this.size + more));
    return this.#bytes;
  }
}
