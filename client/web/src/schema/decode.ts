import { WireType } from '../protobuf/writer.js';
import { check, ConnectionError, MalformedError } from '../errors.js';
import { joinBytes } from '../protobuf/bytes.js';
import { asDouble, asFloat, asSigned, asUnsigned, halves, joinUnsigned } from '../protobuf/int64.js';
import { Reader } from '../protobuf/reader.js';
import { flattens, isScalar, maxNesting } from './fields.js';
import type { Field, OneofValue, Structure, Value, ValueType } from './fields.js';
import { defaultMessage, unknownFields, type Carrier } from './values.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

// Estimates of an engine's memory use, in bytes.
const objectBytes = 64;
const slotBytes = 32;
export const bufferBytes = 224;

/** A scalar's value in a generated type, from its bits after any zigzag has been undone. */
export function scalarOf(type: ValueType, low: number, high: number): number | bigint | boolean {
  halves[0] = low;
  halves[1] = high;
  switch (type) {
    case 'float':
      return asFloat[0]!;
    case 'double':
      return asDouble[0]!;
    case 'bool':
      return (low | high) !== 0;
    case 'uint32':
    case 'fixed32':
      return low >>> 0;
    case 'int64':
    case 'sint64':
    case 'sfixed64':
      return asSigned[0]!;
    case 'uint64':
    case 'fixed64':
      return asUnsigned[0]!;
    default:
      return low;
  }
}

/** The approximate memory of a default value. */
export function weightOf(type: Structure): number {
  return (type.weight ||= type.members.reduce(
    (sum, field) => sum + slotBytes + (flattens(field) ? weightOf(field.message) : field.entry ? bufferBytes : 0),
    objectBytes,
  ));
}

/** Decodes messages, and counts what they take: two bytes on the wire can decode to hundreds. */
export class Decoder {
  bytes = 0;
  entries = 0;
  maxBytes = Infinity;
  maxEntries = Infinity;
  /** For the protocol's own messages: 64-bit fields are Int64, and bytes are views of the input. */
  isEnvelope = false;
  keepsUnknown = false;

  decode(type: Structure, bytes: Uint8Array, depth = 0): Value {
    const value = this.create(type);
    this.#merge(type, value, new Reader(bytes), depth, false);
    return value;
  }

  create(type: Structure): Value {
    this.charge(weightOf(type));
    return defaultMessage(type);
  }

  charge(bytes: number): void {
    if ((this.bytes += bytes) > this.maxBytes) throw worldTooLarge();
  }

  countEntry(bytes = slotBytes): void {
    this.charge(bytes);
    if (++this.entries <= this.maxEntries) return;
    throw new ConnectionError('LimitExceeded', `a tick has over ${this.maxEntries} list entries`);
  }

  #merge(type: Structure, value: Value & Carrier, reader: Reader, depth: number, keepsUnknown: boolean): void {
    let unknown: Uint8Array[] | undefined;
    while (reader.position < reader.end) {
      const start = reader.position;
      const tag = reader.tag();
      const field = type.byNumber.get(tag >>> 3);
      if (field && this.#readField(field, tag & 7, value, reader, depth)) continue;
      reader.skip(tag);
      if (field || !keepsUnknown) continue;
      (unknown ??= []).push(reader.bytes.subarray(start, reader.position));
      this.charge(bufferBytes);
    }
    if (!unknown) return;
    if (value[unknownFields]) unknown.unshift(value[unknownFields]);
    this.charge((value[unknownFields] = joinBytes(unknown)).length);
  }

  /** Returns false for the wrong wire type, which Protobuf skips. */
  #readField(field: Field, wireType: number, value: Value, reader: Reader, depth: number): boolean {
    const { property, shape } = field;
    if (field.entry) {
      if (wireType !== WireType.LengthDelimited) return false;
      this.countEntry();
      const entry = this.#readMessage(field.entry, undefined, reader, depth, false);
      (value[property] as Map<unknown, unknown>).set(entry.key, entry.value);
    } else if (shape === 'repeated' && isScalar(field) && wireType === WireType.LengthDelimited) {
      const outerEnd = reader.enter();
      while (reader.position < reader.end) this.#append(field, value, reader, depth);
      reader.end = outerEnd;
    } else if (wireType !== field.wireType) {
      return false;
    } else if (shape === 'repeated') {
      this.#append(field, value, reader, depth);
    } else if (shape === 'oneof') {
      const before = value[property] as OneofValue | undefined;
      const merged = before?.case === field.caseName ? before.value : undefined;
      value[property] = { case: field.caseName, value: this.#readItem(field, merged, reader, depth) };
    } else {
      value[property] = this.#readItem(field, value[property], reader, depth);
    }
    return true;
  }

  #append(field: Field, value: Value, reader: Reader, depth: number): void {
    if (this.isEnvelope && isScalar(field)) this.charge(slotBytes);
    else this.countEntry();
    ((value[field.property] ??= []) as unknown[]).push(this.#readItem(field, undefined, reader, depth));
  }

  #readMessage(type: Structure, before: unknown, reader: Reader, depth: number, keepsUnknown: boolean): Value {
    check(depth < maxNesting, 'a value nests more than 64 messages deep');
    const value = (before as Value | undefined) ?? this.create(type);
    const outerEnd = reader.enter();
    this.#merge(type, value, reader, depth + 1, keepsUnknown);
    reader.end = outerEnd;
    return value;
  }

  #readItem(field: Field, before: unknown, reader: Reader, depth: number): unknown {
    const { type } = field;
    if (field.message) return this.#readMessage(field.message, before, reader, depth, this.keepsUnknown);
    if (!isScalar(field)) return this.#readText(type, reader.delimited());
    reader.scalar(field.wireType);
    if (type === 'sint32') reader.high = 0;
    if (type === 'sint32' || type === 'sint64') reader.unzigzag();
    if (this.isEnvelope && type === 'uint64') return joinUnsigned(reader.low, reader.high);
    return scalarOf(type, reader.low, reader.high);
  }

  #readText(type: ValueType, bytes: Uint8Array): string | Uint8Array {
    if (type === 'bytes') {
      this.charge(bufferBytes + (this.isEnvelope ? 0 : bytes.length));
      return this.isEnvelope ? bytes : new Uint8Array(bytes);
    }
    this.charge(slotBytes + 2 * bytes.length);
    try {
      return utf8.decode(bytes);
    } catch {
      throw new MalformedError('a string is not UTF-8');
    }
  }
}

export function worldTooLarge(): ConnectionError {
  return new ConnectionError('LimitExceeded', "the world would take more memory than this client's maxWorldBytes");
}
