import { WireType } from '../protobuf/writer.js';

/** Indexed by the number of FieldDescriptorProto.Type. */
// prettier-ignore
export const valueTypes = [
  undefined, 'double', 'float', 'int64', 'uint64', 'int32', 'fixed64', 'fixed32', 'bool', 'string', undefined,
  'message', 'bytes', 'uint32', 'enum', 'sfixed32', 'sfixed64', 'sint32', 'sint64',
] as const;

export type ValueType = NonNullable<(typeof valueTypes)[number]>;
export type Shape = 'plain' | 'optional' | 'repeated' | 'map' | 'oneof';

/** Messages inside a value. A map entry is one level. */
export const maxNesting = 64;

/** A message's value, as the codecs see it. */
export type Value = Record<string, unknown>;

export interface OneofValue {
  case: string;
  value: unknown;
}

/** Sets one float field of the first `count` objects. Generated code has one for each such field. */
export type Setter<T = Value> = (objects: readonly T[], numbers: Float64Array, count: number) => void;

/** Copies those of a component's plain scalar members whose bits are in the mask. Generated code has one for each. */
export type Picker<T = Value> = (to: Partial<T>, from: T, mask: number) => void;

export interface Field {
  readonly number: number;
  /** As in the .proto file. */
  readonly name: string;
  /** The cases of a oneof share one. */
  readonly property: string;
  readonly caseName: string;
  /** For a map, the type of its values. */
  readonly type: ValueType;
  readonly wireType: number;
  shape: Shape;
  readonly isPacked: boolean;
  /** The message would otherwise contain itself. */
  isBoxed: boolean;
  /** The option on this field itself, or 0. */
  readonly precision: number;
  readonly message: Structure | undefined;
  readonly enumNames: ReadonlyMap<number, string> | undefined;
  /** For a map: a message with the fields `key` and `value`. */
  readonly entry: Structure | undefined;
  /** For a standard filter list, which is undefined when unset: the bytes that say that it is set but empty. */
  readonly emptyFilter: Uint8Array | undefined;
  setter: Setter | undefined;
}

/** The fields of a message. */
export class Structure {
  /** By ascending number. */
  fields: readonly Field[] = [];
  /** One field for each property, in the order declared. */
  members: readonly Field[] = [];
  /** The approximate memory of a default value, in bytes. 0 until it is first needed. */
  weight = 0;
  /** Makes its values. Undefined until it is first needed. */
  Plain: (new () => Value) | undefined;
  picker: Picker | undefined;
  readonly properties = new Set<string>();
  readonly byNumber = new Map<number, Field>();

  constructor(readonly name: string) {}

  define(fields: readonly Field[]): this {
    this.fields = [...fields].sort((left, right) => left.number - right.number);
    this.members = [...new Map(fields.map((field) => [field.property, field])).values()];
    for (const field of fields) this.byNumber.set(field.number, field);
    for (const { property } of fields) this.properties.add(property);
    return this;
  }
}

/** A field that is not packed and has no options, unless `own` says so. */
export function makeField(
  own: Pick<Field, 'number' | 'name' | 'property' | 'shape'> & Partial<Field>,
  { type, message, enumNames }: Pick<Field, 'type'> & Partial<Field>,
): Field {
  const { number, name, property, shape, caseName = '', isPacked = false, precision = 0, entry, emptyFilter } = own;
  const wireType = wireTypeOf(type);
  // prettier-ignore
  return {
    number, name, property, caseName, type, wireType, shape, isPacked, isBoxed: false, precision, message, enumNames,
    entry, emptyFilter, setter: undefined,
  };
}

export function wireTypeOf(type: ValueType): number {
  if (type === 'string' || type === 'bytes' || type === 'message') return WireType.LengthDelimited;
  if (type === 'double' || type.endsWith('fixed64')) return WireType.Bit64;
  return type === 'float' || type.endsWith('fixed32') ? WireType.Bit32 : WireType.Varint;
}

export const isScalar = (field: Field): boolean => field.wireType !== WireType.LengthDelimited;
export const isFloating = (field: Field): boolean => field.type === 'float' || field.type === 'double';
export const is64Bit = (field: Field): boolean => field.type.endsWith('64');

/** Whether a row stores the message's fields as if they were its parent's. */
export function flattens(field: Field): field is Field & { message: Structure } {
  return field.shape === 'plain' && field.message !== undefined;
}

/** The field's type and shape in words, such as "repeated int32". */
export function describeField(field: Field): string {
  const value = field.message?.name ?? field.type;
  if (field.entry) return `map<${field.entry.fields[0]!.type}, ${value}>`;
  if (field.shape === 'oneof') return `${value} in a oneof`;
  return field.shape === 'plain' ? value : `${field.isBoxed ? 'recursive' : field.shape} ${value}`;
}
