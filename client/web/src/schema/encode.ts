import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { isScalar, maxNesting, type Field, type OneofValue, type Structure, type Value } from './fields.js';
import { sortedEntries, tooDeep, unknownFields, type Carrier, type MapKey } from './values.js';

/**
 * The canonical encoding, so equal values have equal bytes: fields and map keys are sorted, and defaults are left out.
 * `value` must be valid, as from copyMessage(), but may lack properties. `depth` messages enclose it.
 */
export function encodeMessage(type: Structure, value: Value & Carrier, depth = 0): Uint8Array {
  const writer = new BinaryWriter();
  // Unknown fields go first, so that a known case of a oneof overrides an unknown one.
  if (value[unknownFields]) writer.raw(value[unknownFields]);
  for (const field of type.fields) {
    const member = value[field.property];
    if (member !== undefined) writeField(writer, field, member, depth);
  }
  return writer.finish();
}

function writeField(writer: BinaryWriter, field: Field, value: unknown, depth: number): void {
  if (field.entry) {
    for (const [key, item] of sortedEntries(value as Map<MapKey, unknown>)) {
      if (depth >= maxNesting) throw tooDeep();
      writer.tag(field.number, WireType.LengthDelimited).fork();
      writeItem(writer, field.entry.fields[0]!, key, false, depth + 1);
      // At the nesting limit the entry fits, but a message inside it does not.
      writeItem(writer, field.entry.fields[1]!, item, depth + 1 >= maxNesting, depth + 1);
      writer.join();
    }
  } else if (field.shape === 'repeated') {
    writeList(writer, field, value as unknown[], depth);
  } else if (field.shape !== 'oneof') {
    writeItem(writer, field, value, field.shape === 'plain', depth);
  } else if ((value as OneofValue).case === field.caseName) {
    writeItem(writer, field, (value as OneofValue).value, false, depth);
  }
}

function writeList(writer: BinaryWriter, field: Field, items: readonly unknown[], depth: number): void {
  if (items.length === 0) {
    if (field.emptyFilter) writer.raw(field.emptyFilter);
  } else if (field.isPacked) {
    writer.tag(field.number, WireType.LengthDelimited).fork();
    for (const item of items) writeScalar(writer, field, item);
    writer.join();
  } else {
    for (const item of items) writeItem(writer, field, item, false, depth);
  }
}

function writeItem(writer: BinaryWriter, field: Field, value: unknown, omitsDefault: boolean, depth: number): void {
  if (field.message) {
    const bytes = encodeMessage(field.message, value as Value, depth + 1);
    if (omitsDefault && bytes.length === 0) return;
    if (depth >= maxNesting) throw tooDeep();
    writer.tag(field.number, field.wireType).bytes(bytes);
  } else if (!omitsDefault || !isDefault(field, value)) {
    writeScalar(writer.tag(field.number, field.wireType), field, value);
  }
}

function isDefault(field: Field, value: unknown): boolean {
  if (!isScalar(field)) return (value as string | Uint8Array).length === 0;
  return Object.is(field.type === 'float' ? Math.fround(value as number) : Number(value), 0);
}

function writeScalar(writer: BinaryWriter, { type }: Field, value: unknown): void {
  if (type === 'float') writer.float(Math.fround(value as number));
  else if (type === 'enum') writer.int32(value as number);
  else if (type !== 'message') writer[type](value as never);
}
