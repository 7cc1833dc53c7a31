import { WireType } from '../protobuf/writer.js';
import { joinBytes, noBytes, sameBytes } from '../protobuf/bytes.js';
import { eachField, payloadOf, Reader } from '../protobuf/reader.js';
import { isScalar, maxNesting, type Field, type Structure } from '../schema/fields.js';
import { diffSequences } from './sequence_diff.js';

/** A splice costs about this many bytes, so a shorter run between two is sent again. */
const spliceBytes = 4;
/** For bytes that hold an array, such as a tile map. */
const chunkBytes = 8;

type Diff = (before: Uint8Array, after: Uint8Array) => void;

/** The edits that turn one valid blob into another, following the structure of their message. */
export function findSplices(
  type: Structure,
  before: Uint8Array,
  after: Uint8Array,
): { counts: number[]; inserted: Uint8Array } {
  const finder = new SpliceFinder(before);
  finder.diffMessage(type, before, after, 0);
  return { counts: finder.counts, inserted: joinBytes(finder.inserted) };
}

/** Both without their common prefix and suffix. */
function trim(before: Uint8Array, after: Uint8Array): [Uint8Array, Uint8Array] {
  const shorter = Math.min(before.length, after.length);
  let prefix = 0;
  let suffix = 0;
  while (prefix < shorter && before[prefix] === after[prefix]) prefix++;
  while (prefix + suffix < shorter && before[before.length - 1 - suffix] === after[after.length - 1 - suffix]) suffix++;
  return [before.subarray(prefix, before.length - suffix), after.subarray(prefix, after.length - suffix)];
}

const isOneSmallChange = (before: Uint8Array, after: Uint8Array): boolean =>
  trim(before, after)[1].length <= 2 * spliceBytes;

function fieldsOf(bytes: Uint8Array): Uint8Array[] {
  const fields: Uint8Array[] = [];
  eachField(bytes, (_, field) => fields.push(field));
  return fields;
}

function elementsOf(packed: Uint8Array, field: Field): Uint8Array[] {
  const elements: Uint8Array[] = [];
  for (const reader = new Reader(packed); reader.position < reader.end;) {
    const start = reader.position;
    reader.scalar(field.wireType);
    elements.push(packed.subarray(start, reader.position));
  }
  return elements;
}

/** Each method takes two parts that correspond, of which the first is a view of the old blob. Calls go in order. */
class SpliceFinder {
  readonly counts: number[] = [];
  readonly inserted: Uint8Array[] = [];
  #keptUntil = 0;

  constructor(readonly blob: Uint8Array) {}

  diffMessage(type: Structure, before: Uint8Array, after: Uint8Array, depth: number): void {
    if (isOneSmallChange(before, after) || depth > maxNesting) return this.#diffBytes(before, after);
    this.#diffPieces(before, fieldsOf(before), fieldsOf(after), (from, to) => this.#diffField(type, from, to, depth));
  }

  readonly #diffBytes: Diff = (...both) => {
    const [before, after] = trim(...both);
    if (before.length === 0 && after.length === 0) return;
    const { counts } = this;
    const start = before.byteOffset - this.blob.byteOffset;
    let kept = this.blob.subarray(this.#keptUntil, start);
    if (counts.length === 0 || kept.length >= spliceBytes) {
      counts.push(kept.length, 0, 0);
      kept = noBytes;
    }
    counts[counts.length - 2]! += kept.length + before.length;
    counts[counts.length - 1]! += kept.length + after.length;
    this.inserted.push(kept, after);
    this.#keptUntil = start + before.length;
  };

  /** `oldPieces` make up `before`. A piece that replaces another goes to `diffPair`. */
  #diffPieces(before: Uint8Array, oldPieces: Uint8Array[], newPieces: Uint8Array[], diffPair: Diff): void {
    const offsetOf = (piece: number): number =>
      piece < oldPieces.length ? oldPieces[piece]!.byteOffset - before.byteOffset : before.length;
    const equal = (from: number, to: number): boolean => sameBytes(oldPieces[from]!, newPieces[to]!);
    for (const { oldFirst, oldCount, newFirst, newCount } of diffSequences(oldPieces.length, newPieces.length, equal)) {
      const pairs = Math.min(oldCount, newCount);
      for (let pair = 0; pair < pairs; pair++) diffPair(oldPieces[oldFirst + pair]!, newPieces[newFirst + pair]!);
      const erased = before.subarray(offsetOf(oldFirst + pairs), offsetOf(oldFirst + oldCount));
      this.#diffBytes(erased, joinBytes(newPieces.slice(newFirst + pairs, newFirst + newCount)));
    }
  }

  #diffField(type: Structure, before: Uint8Array, after: Uint8Array, depth: number): void {
    const tag = new Reader(before).tag();
    const areAlike = tag === new Reader(after).tag() && (tag & 7) === WireType.LengthDelimited;
    const field = areAlike ? type.byNumber.get(tag >>> 3) : undefined;
    if (!field) return this.#diffBytes(before, after);
    const from = payloadOf(before);
    const to = payloadOf(after);
    this.#diffBytes(before.subarray(0, before.length - from.length), after.subarray(0, after.length - to.length));
    const inner = field.entry ?? field.message;
    if (inner) {
      this.diffMessage(inner, from, to, depth + 1);
    } else if (field.shape === 'repeated' && isScalar(field) && !isOneSmallChange(from, to)) {
      this.#diffPieces(from, elementsOf(from, field), elementsOf(to, field), this.#diffBytes);
    } else if (from.length === to.length) {
      for (let at = 0; at < from.length; at += chunkBytes)
        this.#diffBytes(from.subarray(at, at + chunkBytes), to.subarray(at, at + chunkBytes));
    } else {
      this.#diffBytes(from, to);
    }
  }
}
