// Floats with a precision, inside a blob or an event. At both ends they are ordinary Protobuf floats that have been
// rounded. On the wire they may be compact: counts of their precision.
import { Writer, WireType } from '../protobuf/writer.js';
import { check } from '../errors.js';
import { joinBytes, sameBytes } from '../protobuf/bytes.js';
import { joinSigned } from '../protobuf/int64.js';
import { Reader } from '../protobuf/reader.js';
import { scalarOf } from './decode.js';
import { isFloating, maxNesting, type Field, type Structure } from './fields.js';
import { Quantiser } from './quantiser.js';

/** The message whose fields a value holds. A precision on a plain field applies in an event, but not in a blob. */
export interface RoundingScope {
  readonly type: Structure;
  readonly isEvent: boolean;
}

type Conversion = 'round' | 'compact' | 'expand';

/** Copies a value, converting each float that has a precision. */
class FloatConverter {
  readonly #writer = new Writer();
  readonly #reader: Reader;

  constructor(
    readonly conversion: Conversion,
    bytes: Uint8Array,
  ) {
    this.#reader = new Reader(bytes);
  }

  convert({ type, isEvent }: RoundingScope): Uint8Array {
    this.#convertMessage(type, 0, isEvent, 0);
    return this.#writer.finish();
  }

  /** `outer` is the precision of the nearest enclosing field that rounds, or 0. */
  #convertMessage(type: Structure, outer: number, isEvent: boolean, depth: number): void {
    check(depth <= maxNesting);
    const reader = this.#reader;
    while (reader.position < reader.end) {
      const start = reader.position;
      const tag = reader.tag();
      const field = type.byNumber.get(tag >>> 3);
      const hasOwn = field && field.precision !== 0 && (outer !== 0 || isEvent || field.shape !== 'plain');
      if (field && this.#convertField(type, field, tag & 7, hasOwn ? field.precision : outer, depth)) continue;
      reader.skip(tag);
      this.#writer.raw(reader.bytes.subarray(start, reader.position));
    }
  }

  /** Returns false for a field that is to be copied. */
  #convertField(owner: Structure, field: Field, wireType: number, precision: number, depth: number): boolean {
    const inner = field.entry ?? field.message;
    if (inner) {
      if (wireType !== WireType.LengthDelimited) return false;
      this.#inside(field, () => this.#convertMessage(inner, precision, false, depth + 1));
      return true;
    }
    if (precision === 0 || !isFloating(field)) return false;
    const quantiser = new Quantiser(precision, field.type === 'float', owner.name === 'mayfly.Angle');
    if (field.shape === 'repeated' && wireType === WireType.LengthDelimited) {
      this.#inside(field, () => {
        while (this.#reader.position < this.#reader.end) this.#convertFloat(field, quantiser);
      });
      return true;
    }
    if (wireType !== (this.conversion === 'expand' ? WireType.Varint : field.wireType)) return false;
    this.#writer.tag(field.number, this.conversion === 'compact' ? WireType.Varint : field.wireType);
    this.#convertFloat(field, quantiser);
    return true;
  }

  #inside(field: Field, convert: () => void): void {
    const outerEnd = this.#reader.enter();
    this.#writer.delimited(field.number, convert);
    this.#reader.end = outerEnd;
  }

  #convertFloat(field: Field, quantiser: Quantiser): void {
    const reader = this.#reader;
    let steps: number;
    if (this.conversion === 'expand') {
      reader.varint();
      reader.unzigzag();
      steps = Number(joinSigned(reader.low, reader.high));
    } else {
      reader.scalar(field.wireType);
      steps = quantiser.quantise(scalarOf(field.type, reader.low, reader.high) as number);
    }
    if (this.conversion === 'compact') this.#writer.zigzag(steps);
    else this.#writer.real(field.wireType, quantiser.dequantise(steps));
  }
}

/** Whether any field that `fields` lead to has a precision. */
export function hasPrecision(fields: readonly Field[]): boolean {
  const reached = new Set(fields);
  const seen = new Set<Structure>();
  for (const { precision, message } of reached) {
    if (precision !== 0) return true;
    if (!message || seen.has(message)) continue;
    seen.add(message);
    for (const field of message.fields) reached.add(field);
  }
  return false;
}

export function roundFloats(scope: RoundingScope, bytes: Uint8Array): Uint8Array {
  return new FloatConverter('round', bytes).convert(scope);
}

/** A compact value starts with a zero, which no Protobuf field does. Any other is returned as it is. */
export function expandFloats(scope: RoundingScope, bytes: Uint8Array): Uint8Array {
  return bytes.length !== 0 && bytes[0] === 0 ? new FloatConverter('expand', bytes.subarray(1)).convert(scope) : bytes;
}

/** The compact form, if that is smaller and expands to exactly `bytes`. */
export function compactFloats(scope: RoundingScope, bytes: Uint8Array): Uint8Array {
  const compact = joinBytes([Uint8Array.of(0), new FloatConverter('compact', bytes).convert(scope)]);
  return compact.length < bytes.length && sameBytes(expandFloats(scope, compact), bytes) ? compact : bytes;
}
