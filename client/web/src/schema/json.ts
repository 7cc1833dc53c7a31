import { encodeMessage } from './encode.js';
import { flattens, isFloating, type Field, type OneofValue, type Structure, type Value } from './fields.js';
import type { Schema } from './schema.js';
import { sortedEntries, type MapKey } from './values.js';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A template or an Any can hold another, as bytes that the limit on nesting does not cover. */
const maxTemplateDepth = 4;
const hasOwnForm = /^google\.protobuf\.(Any|Timestamp|Duration|FieldMask|Struct|\w*Value)$/;

/**
 * Protobuf's JSON mapping, with the names of the .proto file and with default values. A plain message with only default
 * values is left out, unless `isFlattened`: it is a component, or plain fields lead to it from one.
 */
export function messageToJson(
  schema: Schema,
  type: Structure,
  value: Value,
  isFlattened: boolean,
  templateDepth = 0,
): Json {
  if (hasOwnForm.test(type.name)) return wellKnownToJson(schema, type, value, templateDepth);
  const named = type.name === 'mayfly.EntityTemplate' && nameComponents(schema, value, templateDepth);
  return named || fieldsToJson(schema, type, value, isFlattened, templateDepth);
}

function fieldsToJson(
  schema: Schema,
  type: Structure,
  value: Value,
  isFlattened: boolean,
  templateDepth: number,
): Record<string, Json> {
  const members: [string, Json][] = [];
  for (const field of type.fields) {
    const member = value[field.property];
    const convert = (item: unknown): Json =>
      field.message
        ? messageToJson(schema, field.message, item as Value, isFlattened && flattens(field), templateDepth)
        : scalarToJson(field, item);
    if (field.shape === 'repeated') {
      const isEmptyFilter = field.emptyFilter && (member as unknown[] | undefined)?.length === 0;
      const list = isEmptyFilter ? (schema.messages.get(type.name)!.decode(field.emptyFilter) as Value) : value;
      members.push([field.name, ((list[field.property] ?? []) as unknown[]).map(convert)]);
    } else if (field.shape === 'map') {
      const entries = sortedEntries(member as Map<MapKey, unknown>);
      members.push([field.name, Object.fromEntries(entries.map(([key, item]) => [String(key), convert(item)]))]);
    } else if (field.shape === 'oneof') {
      const chosen = member as OneofValue | undefined;
      if (chosen?.case === field.caseName) members.push([field.name, convert(chosen.value)]);
    } else if (member !== undefined) {
      const mayBeAbsent = flattens(field) && (!isFlattened || hasOwnForm.test(field.message.name));
      if (!mayBeAbsent || encodeMessage(field.message, member as Value).length !== 0)
        members.push([field.name, convert(member)]);
    }
  }
  // Unlike assignment, this makes `__proto__` an ordinary key.
  return Object.fromEntries(members);
}

function scalarToJson(field: Field, value: unknown): Json {
  if (field.type === 'bytes')
    return btoa(Array.from(value as Uint8Array, (byte) => String.fromCharCode(byte)).join(''));
  if (field.enumNames) {
    const name = field.enumNames.get(value as number);
    return name === 'NULL_VALUE' && field.shape !== 'plain' ? null : (name ?? (value as number));
  }
  if (!isFloating(field)) return typeof value === 'bigint' ? String(value) : (value as Json);
  const number = field.type === 'float' ? Math.fround(value as number) : (value as number);
  if (!Number.isFinite(number)) return String(number);
  if (field.type === 'double' || number === 0) return number;
  const short = Number(number.toPrecision(6));
  return Math.fround(short) === number && Math.abs(number) >= 2 ** -126 ? short : Number(number.toPrecision(9));
}

/** Returns undefined unless every component of the template can be printed. */
function nameComponents(schema: Schema, template: Value, depth: number): Json | undefined {
  if (depth >= maxTemplateDepth || !(template.components instanceof Map)) return undefined;
  const components: [string, Json][] = [];
  for (const [id, bytes] of sortedEntries(template.components as Map<number, Uint8Array>)) {
    const type = schema.components.get(id as number);
    if (!type) return undefined;
    try {
      components.push([type.name, messageToJson(schema, type.structure, type.decode(bytes) as Value, true, depth + 1)]);
    } catch {
      return undefined;
    }
  }
  return { components: Object.fromEntries(components) };
}

/** With 0, 3, 6 or 9 digits. */
const fractionOf = (nanos: number): string => `.${String(Math.abs(nanos)).padStart(9, '0')}`.replace(/\.?(000)+$/, '');

/** A value that has no such form, such as a time in the year 10000, is printed as an ordinary message. */
function wellKnownToJson(schema: Schema, type: Structure, value: Value, depth: number): Json {
  const name = type.name.slice('google.protobuf.'.length);
  const fields = fieldsToJson(schema, type, value, false, depth);
  const [first = null] = Object.values(fields);
  const [seconds, nanos] = [Number(fields.seconds), Number(fields.nanos)];
  if (name === 'Duration')
    return Math.abs(nanos) < 1e9 && seconds * nanos >= 0
      ? `${nanos < 0 || seconds < 0 ? '-' : ''}${Math.abs(seconds)}${fractionOf(nanos)}s`
      : fields;
  if (name === 'Timestamp') {
    const isValid = seconds >= -62135596800 && seconds < 253402300800 && nanos >= 0 && nanos < 1e9;
    return isValid ? `${new Date(seconds * 1000).toISOString().slice(0, 19)}${fractionOf(nanos)}Z` : fields;
  }
  if (name === 'FieldMask') return String(first).replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  if (name !== 'Any') return first;
  if (first === '') return {};
  const inner = schema.messages.get(String(first).replace(/.*\//s, ''));
  try {
    if (!inner || depth >= maxTemplateDepth) return fields;
    const json = messageToJson(
      schema,
      inner.structure,
      inner.decode(value.value as Uint8Array) as Value,
      false,
      depth + 1,
    );
    return { '@type': first, ...(hasOwnForm.test(inner.name) ? { value: json } : (json as object)) };
  } catch {
    return fields;
  }
}
