import { UsageError } from '../errors.js';
import { noBytes, sameBytes } from '../protobuf/bytes.js';
import { flattens, is64Bit, isFloating, type Field, type OneofValue, type Structure, type Value } from './fields.js';

/** The key under which an item keeps the fields that this client's schema lacks. Spreading an object copies it. */
export const unknownFields = Symbol('unknownFields');
export type Carrier = { [unknownFields]?: Uint8Array };

/** Far more than can be sent. It stops a value that contains itself. */
const maxCopiedNesting = 200;

function defaultItem(field: Field): unknown {
  if (field.message) return defaultMessage(field.message);
  if (field.type === 'string') return '';
  if (field.type === 'bytes') return noBytes;
  if (field.type === 'bool') return false;
  return is64Bit(field) ? 0n : 0;
}

function defaultField(field: Field): unknown {
  if (field.shape === 'plain') return defaultItem(field);
  if (field.shape === 'map') return new Map();
  return field.shape === 'repeated' && !field.emptyFilter ? [] : undefined;
}

/** Makes plain objects with a hidden class of their own, in which an engine stores the floats in place. */
function makeConstructor(type: Structure): new () => Value {
  const Plain = function () {} as unknown as new () => Value;
  Plain.prototype = Object.prototype;
  const sample = new Plain();
  for (const field of type.members) sample[field.property] = field.shape === 'plain' && isFloating(field) ? 0.5 : null;
  return Plain;
}

export function defaultMessage(type: Structure): Value {
  const value = new (type.Plain ??= makeConstructor(type))();
  const { members } = type;
  for (let index = 0; index < members.length; index++) value[members[index]!.property] = defaultField(members[index]!);
  return value;
}

function refuse(owner: string, field: Field, expected: string, value: unknown): never {
  const found = typeof value === 'string' ? `'${value}'` : typeof value === 'object' && value ? 'an object' : value;
  throw new UsageError(`${owner}.${field.property} must be ${expected}, and is ${String(found)}`);
}

/** Checks one value of a field, and returns a copy in the form that decoding gives. Floats are not rounded. */
export function copyItem(owner: string, field: Field, value: unknown, depth = 0): unknown {
  const { type } = field;
  if (field.message) {
    if (typeof value !== 'object' || value === null) refuse(owner, field, `a ${field.message.name}`, value);
    return copyMessage(field.message, value, depth + 1);
  }
  if (type === 'bytes')
    return value instanceof Uint8Array ? new Uint8Array(value) : refuse(owner, field, 'a Uint8Array', value);
  const kind = type === 'float' || type === 'double' ? 'number' : type === 'bool' ? 'boolean' : type;
  if (kind === 'number' || kind === 'boolean' || kind === 'string')
    return typeof value === kind ? value : refuse(owner, field, `a ${kind}`, value);

  const isUnsigned = type[0] === 'u' || type[0] === 'f';
  if (is64Bit(field)) {
    const integer = Number.isSafeInteger(value) ? BigInt(value as number) : value;
    const fits = typeof integer === 'bigint' && integer === BigInt[isUnsigned ? 'asUintN' : 'asIntN'](64, integer);
    return fits ? integer : refuse(owner, field, `a bigint that fits ${type}`, value);
  }
  const integer = typeof value !== 'number' ? NaN : isUnsigned ? value >>> 0 : value | 0;
  return integer === value ? integer : refuse(owner, field, `a whole number that fits ${type}`, value);
}

/** `field` is any case, for a oneof. */
export function copyField(type: Structure, field: Field, value: unknown, depth = 0): unknown {
  const owner = type.name;
  if (value === undefined) return defaultField(field);
  if (field.shape === 'repeated') {
    if (!Array.isArray(value)) refuse(owner, field, 'an array', value);
    return Array.from(value, (item) => copyItem(owner, field, item, depth));
  }
  if (field.entry) {
    if (!(value instanceof Map) || Object.keys(value).length !== 0)
      refuse(owner, field, 'a Map, changed with set()', value);
    const key = { ...field.entry.fields[0]!, property: `${field.property}'s key` };
    return new Map(
      Array.from(value, ([name, item]) => [copyItem(owner, key, name), copyItem(owner, field, item, depth)]),
    );
  }
  if (field.shape !== 'oneof') return copyItem(owner, field, value, depth);
  const chosen = value as OneofValue | null;
  const option = findCase(type, field, chosen?.case);
  if (!option || !chosen) refuse(owner, field, 'undefined, or a { case, value } with one of its cases', value);
  return { case: chosen.case, value: copyItem(owner, option, chosen.value, depth) };
}

function findCase(type: Structure, oneof: Field, name: string | undefined): Field | undefined {
  return type.fields.find((field) => field.property === oneof.property && field.caseName === name);
}

/** A deep copy, with defaults for what is missing. Throws UsageError for anything that the type cannot hold. */
export function copyMessage(type: Structure, source: object, depth = 0): Value {
  if (depth > maxCopiedNesting) throw tooDeep();
  if (typeof source !== 'object' || source === null)
    throw new UsageError(`a ${type.name} must be an object, and is ${String(source)}`);
  const value: Value & Carrier = defaultMessage(type);
  for (const property of Object.keys(source)) {
    if (type.properties.has(property)) continue;
    const known = type.members.map((field) => field.property).join(', ');
    throw new UsageError(`${type.name} has no field '${property}'; it has ${known || 'none'}`);
  }
  for (const field of type.members) {
    const given = (source as Value)[field.property];
    if (given !== undefined) value[field.property] = copyField(type, field, given, depth);
  }
  const unknown = (source as Carrier)[unknownFields];
  if (unknown) value[unknownFields] = unknown;
  return value;
}

export function tooDeep(): UsageError {
  return new UsageError('a value nests more than 64 messages deep');
}

/** Moves the fields of `source` into `target`. Its plain messages keep their identity, so references to them hold. */
export function assignMessage(type: Structure, target: Value, source: Value): void {
  for (const property in target) if (!Object.hasOwn(source, property)) delete target[property];
  for (const field of type.members) {
    const { property } = field;
    const inner = target[property];
    if (flattens(field) && typeof inner === 'object' && inner !== null && !Object.isFrozen(inner)) {
      assignMessage(field.message, inner as Value, source[property] as Value);
    } else {
      target[property] = source[property];
    }
  }
}

/** Compares as the wire does: NaN equals NaN, and 0 differs from -0. `right` must not contain itself. */
export function sameValue(left: unknown, right: unknown): boolean {
  if (Object.is(left, right)) return true;
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false;
  if (right instanceof Uint8Array) return left instanceof Uint8Array && sameBytes(left, right);
  if (right instanceof Map) {
    if (!(left instanceof Map) || left.size !== right.size) return false;
    for (const [key, item] of right) if (!sameValue(left.get(key), item)) return false;
    return true;
  }
  if (Array.isArray(right))
    return Array.isArray(left) && left.length === right.length && right.every((item, at) => sameValue(left[at], item));
  for (const key in right) if (!sameValue((left as Value)[key], (right as Value)[key])) return false;
  for (const key in left) if (!Object.hasOwn(right, key)) return false;
  return true;
}

export type MapKey = string | number | bigint | boolean;

/** The order of a C++ map, in which strings sort by their UTF-8 bytes. */
export function compareKeys(left: MapKey, right: MapKey): number {
  if (typeof left === 'string' && typeof right === 'string') {
    let index = 0;
    while (index < left.length && left.charCodeAt(index) === right.charCodeAt(index)) index++;
    return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
  }
  return left < right ? -1 : left > right ? 1 : 0;
}

export function sortedEntries<Item>(map: ReadonlyMap<MapKey, Item>): [MapKey, Item][] {
  return [...map].sort(([left], [right]) => compareKeys(left, right));
}
