import { create, createFileRegistry, fromBinary, toJson, type Registry } from '@bufbuild/protobuf';
import { base64Encode } from '@bufbuild/protobuf/wire';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { MalformedError, messageOf } from '../errors.js';
import { encodeMessage } from './encode.js';
import { isFloating, type Field, type OneofValue, type Structure, type Value } from './fields.js';
import type { Schema } from './schema.js';
import { sortedEntries, type MapKey } from './values.js';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A component can hold a template that holds the component. */
const maxTemplateDepth = 4;
const hasOwnForm = /^google\.protobuf\.(Any|Timestamp|Duration|FieldMask|Struct|\w*Value)$/;
const registries = new WeakMap<Schema, Registry>();

/** Protobuf's JSON mapping, with the names of the .proto file and with default values. */
export function messageToJson(schema: Schema, type: Structure, value: Value, templateDepth = 0): Json {
  if (hasOwnForm.test(type.name)) return wellKnownToJson(schema, type, value);
  const named = type.name === 'mayfly.EntityTemplate' && nameComponents(schema, value, templateDepth);
  if (named) return named;

  const members: [string, Json][] = [];
  for (const field of type.fields) {
    const member = value[field.property];
    const convert = (item: unknown): Json =>
      field.message ? messageToJson(schema, field.message, item as Value, templateDepth) : scalarToJson(field, item);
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
      const isAbsent = field.shape === 'plain' && field.message && hasOwnForm.test(field.message.name);
      if (!isAbsent || encodeMessage(field.message, member as Value).length !== 0)
        members.push([field.name, convert(member)]);
    }
  }
  // Unlike assignment, this makes `__proto__` an ordinary key.
  return Object.fromEntries(members);
}

function scalarToJson(field: Field, value: unknown): Json {
  if (field.type === 'bytes') return base64Encode(value as Uint8Array);
  if (field.enumNames) {
    const name = field.enumNames.get(value as number);
    return name === 'NULL_VALUE' && field.shape !== 'plain' ? null : (name ?? (value as number));
  }
  if (!isFloating(field)) return typeof value === 'bigint' ? String(value) : (value as Json);
  const number = field.type === 'float' ? Math.fround(value as number) : (value as number);
  if (!Number.isFinite(number)) return String(number);
  if (field.type === 'double' || number === 0) return number;
  const short = Number(number.toPrecision(6));
  return Math.fround(short) === number ? short : Number(number.toPrecision(9));
}

/** Returns undefined unless every component of the template can be printed. */
function nameComponents(schema: Schema, template: Value, depth: number): Json | undefined {
  if (depth >= maxTemplateDepth || !(template.components instanceof Map)) return undefined;
  const components: [string, Json][] = [];
  for (const [id, bytes] of sortedEntries(template.components as Map<number, Uint8Array>)) {
    const type = schema.components.get(id as number);
    if (!type) return undefined;
    try {
      components.push([type.name, messageToJson(schema, type.structure, type.decode(bytes) as Value, depth + 1)]);
    } catch {
      return undefined;
    }
  }
  return { components: Object.fromEntries(components) };
}

function wellKnownToJson(schema: Schema, type: Structure, value: Value): Json {
  try {
    let registry = registries.get(schema);
    if (!registry) {
      const file = [...schema.files.values()].map((each) => ({
        ...each,
        dependency: each.dependency.filter((name) => schema.files.has(name)),
        extension: [],
      }));
      registries.set(schema, (registry = createFileRegistry({ ...create(FileDescriptorSetSchema), file })));
    }
    const descriptor = registry.getMessage(type.name)!;
    const message = fromBinary(descriptor, encodeMessage(type, value));
    return toJson(descriptor, message, { registry, useProtoFieldName: true, alwaysEmitImplicit: true });
  } catch (error) {
    throw new MalformedError(`this ${type.name} has no form in JSON: ${messageOf(error)}`);
  }
}
