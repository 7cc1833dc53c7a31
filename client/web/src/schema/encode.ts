import { noBytes, toBytes } from '../protobuf/bytes.js';
import type { Int64 } from '../protobuf/int64.js';
import { Writer } from '../protobuf/writer.js';
import { isFloating, isScalar, maxNesting, type Field, type OneofValue, type Structure, type Value } from './fields.js';
import { sortedEntries, tooDeep, unknownFields, type Carrier, type MapKey } from './values.js';

/**
 * The canonical encoding, so equal values have equal bytes: fields and map keys are sorted, and defaults are left out.
 * `value` must be valid, as from copyMessage(), but may lack properties. `depth` messages enclose it.
 */
export function encodeMessage(type: Structure, value: Value, depth = 0): Uint8Array {
  const writer = new Writer();
  writeFields(writer, type, value, depth);
  return writer.finish();
}

function writeFields(writer: Writer, type: Structure, value: Value & Carrier, depth: number): void {
  // Unknown fields go first, so that a known case of a oneof overrides an unknown one.
  if (value[unknownFields]) writer.raw(value[unknownFields]);
  for (const field of type.fields) {
    const member = value[field.property];
    if (member !== undefined) writeField(writer, field, member, depth);
  }
}

function writeField(writer: Writer, field: Field, value: unknown, depth: number): void {
  const { entry } = field;
  if (entry) {
    for (const [key, item] of sortedEntries(value as Map<MapKey, unknown>)) {
      if (depth >= maxNesting) throw tooDeep();
      writer.delimited(field.number, () => {
        writeItem(writer, entry.fields[0]!, key, false, depth + 1);
        // At the nesting limit the entry fits, but a message inside it does not.
        writeItem(writer, entry.fields[1]!, item, depth + 1 >= maxNesting, depth + 1);
      });
    }
  } else if (field.shape === 'repeated') {
    writeList(writer, field, value as unknown[], depth);
  } else if (field.shape !== 'oneof') {
    writeItem(writer, field, value, field.shape === 'plain', depth);
  } else if ((value as OneofValue).case === field.caseName) {
    writeItem(writer, field, (value as OneofValue).value, false, depth);
  }
}

function writeList(writer: Writer, field: Field, items: readonly unknown[], depth: number): void {
  if (items.length === 0) writer.raw(field.emptyFilter ?? noBytes);
  else if (field.isPacked)
    writer.delimited(field.number, () => items.forEach((item) => writeScalar(writer, field, item)));
  else for (const item of items) writeItem(writer, field, item, false, depth);
}

function writeItem(writer: Writer, field: Field, value: unknown, omitsDefault: boolean, depth: number): void {
  const { number, message } = field;
  if (isScalar(field)) {
    const isDefault = Object.is(field.type === 'float' ? Math.fround(value as number) : Number(value), 0);
    if (!omitsDefault || !isDefault) writeScalar(writer.tag(number, field.wireType), field, value);
    return;
  }
  const start = writer.size;
  const size = writer.delimited(number, () => {
    if (message) writeFields(writer, message, value as Value, depth + 1);
    else writer.raw(typeof value === 'string' ? toBytes(value) : (value as Uint8Array));
  });
  if (omitsDefault && size === 0) writer.size = start;
  else if (message && depth >= maxNesting) throw tooDeep();
}

function writeScalar(writer: Writer, field: Field, value: unknown): void {
  if (isFloating(field)) writer.real(field.wireType, value as number);
  else if (field.type.startsWith('sint')) writer.zigzag(value as Int64);
  else writer.scalar(field.wireType, typeof value === 'bigint' ? value : Number(value));
}
