import { Writer, WireType } from '../protobuf/writer.js';
import { check } from '../errors.js';
import { joinBytes, noBytes, sameBytes } from '../protobuf/bytes.js';
import { eachField, payloadOf } from '../protobuf/reader.js';
import { Decoder } from '../schema/decode.js';
import { Structure, type Field } from '../schema/fields.js';
import type { Blob } from '../schema/layout.js';
import { compactFloats, expandFloats } from '../schema/rounded_floats.js';
import { sortedEntries, type MapKey } from '../schema/values.js';
import { findSplices } from './splices.js';

/** As wire.BlobChange. */
export interface BlobChange {
  blob: number;
  value: Uint8Array;
  erased: Uint8Array;
  splices: number[];
  baseHash: number;
}

/** A shorter value is always sent whole. */
const leastSplicedBytes = 32;

/** 32-bit FNV-1a. */
function hashOf(bytes: Uint8Array): number {
  return bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 16777619), 2166136261) >>> 0;
}

/** Returns the new value. Throws MalformedError if the change does not fit the old one. */
export function applyChange(blob: Blob, change: BlobChange, before: Uint8Array): Uint8Array {
  const field = blob.fields[0]!;
  if (change.splices.length !== 0) {
    check(!field.entry && (change.baseHash === 0 || change.baseHash === hashOf(before)));
    return applySplices(change.splices, change.value, before);
  }
  const value = expandFloats(blob, change.value);
  return field.entry ? patchMap(field, before, value, change.erased) : value;
}

function applySplices(counts: readonly number[], inserted: Uint8Array, before: Uint8Array): Uint8Array {
  check(counts.length % 3 === 0);
  const after = new Uint8Array(before.length + inserted.length);
  let size = 0;
  let passed = 0;
  let taken = 0;
  for (let index = 0; index < counts.length; index += 3) {
    const [keep, erase, insert] = [counts[index]!, counts[index + 1]!, counts[index + 2]!];
    check(passed + keep + erase <= before.length && taken + insert <= inserted.length);
    after.set(before.subarray(passed, passed + keep), size);
    after.set(inserted.subarray(taken, taken + insert), size + keep);
    size += keep + insert;
    passed += keep + erase;
    taken += insert;
  }
  check(taken === inserted.length);
  after.set(before.subarray(passed), size);
  return after.subarray(0, size + before.length - passed);
}

/** Each entry's bytes, with its tag. */
function readEntries(field: Field, bytes: Uint8Array): Map<MapKey, Uint8Array> {
  const keyOnly = new Structure('').define([field.entry!.fields[0]!]);
  const decoder = new Decoder();
  const entries = new Map<MapKey, Uint8Array>();
  eachField(bytes, (tag, entry) => {
    check(tag >>> 3 === field.number);
    if ((tag & 7) === WireType.LengthDelimited)
      entries.set(decoder.decode(keyOnly, payloadOf(entry)).key as MapKey, entry);
  });
  return entries;
}

export function patchMap(field: Field, before: Uint8Array, set: Uint8Array, erased: Uint8Array): Uint8Array {
  const entries = readEntries(field, before);
  for (const key of readEntries(field, erased).keys()) entries.delete(key);
  for (const [key, entry] of readEntries(field, set)) entries.set(key, entry);
  return joinBytes(sortedEntries(entries).map(([, entry]) => entry));
}

/** Both maps must be canonical. */
export function diffMap(field: Field, before: Uint8Array, after: Uint8Array): { set: Uint8Array; erased: Uint8Array } {
  const oldEntries = readEntries(field, before);
  const set: Uint8Array[] = [];
  for (const [key, entry] of readEntries(field, after)) {
    if (!sameBytes(oldEntries.get(key) ?? noBytes, entry)) set.push(entry);
    oldEntries.delete(key);
  }
  const erased = new Writer();
  for (const entry of oldEntries.values()) {
    erased.delimited(field.number, () =>
      eachField(payloadOf(entry), (tag, half) => tag >>> 3 === 1 && erased.raw(half)),
    );
  }
  return { set: joinBytes(set), erased: erased.finish() };
}

/** The smallest form of a write. Splices are used only if the server is known to have `before`. */
export function describeChange(
  blob: Blob,
  index: number,
  before: Uint8Array,
  after: Uint8Array,
  isBaseKnown: boolean,
): BlobChange {
  const change: BlobChange = { blob: index, value: noBytes, erased: noBytes, splices: [], baseHash: 0 };
  const field = blob.fields[0]!;
  if (field.entry) {
    const { set, erased } = diffMap(field, before, after);
    return { ...change, value: compactFloats(blob, set), erased };
  }
  const whole = compactFloats(blob, after);
  if (isBaseKnown && whole.length >= leastSplicedBytes) {
    const { counts, inserted } = findSplices(blob.type, before, after);
    if (inserted.length + 2 * counts.length + leastSplicedBytes / 4 < whole.length)
      return { ...change, value: inserted, splices: counts, baseHash: hashOf(before) };
  }
  return { ...change, value: whole };
}
