import { WireType } from '../protobuf/writer.js';
import { check } from '../errors.js';
import { toBytes } from '../protobuf/bytes.js';
import type { EnumDescriptor, FieldDescriptor, FileDescriptor, MessageDescriptor } from './descriptors.js';
import { makeField, Structure, valueTypes, wireTypeOf, type Field, type Shape } from './fields.js';
import { claimProperty } from './names.js';

const maxNameBytes = 1024;
const repeatedLabel = 3;
const wrapper = /^google\.protobuf\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value$/;

/** Each encodes one element that matches nothing. */
const emptyFilters = new Map([
  ['mayfly.Rule.any_of', '\x0a\x0dmayfly:nobody'],
  ['mayfly.Rule.all_of', '\x12\x0dmayfly:nobody'],
  ['mayfly.Constraint.entities', '\x22\x01\x00'],
  ['mayfly.Constraint.any_of', '\x3a\x03\x22\x01\x00'],
  ['mayfly.InterestQuery.components', '\x1a\x01\x00'],
  ['mayfly.QueryEntitiesRequest.components', '\x12\x01\x00'],
]);

/** The messages and enums that a file can refer to, by full name. */
export interface Scope {
  readonly structures: Map<string, Structure>;
  readonly enums: Map<string, ReadonlyMap<number, string>>;
}

export function fullName(scope: string, name: string): string {
  check(/^\w+$/.test(name), `"${name}" is not a valid name`);
  check(scope.length + name.length < maxNameBytes, 'a name is too long');
  return scope === '' ? name : `${scope}.${name}`;
}

/** Adds a file's messages and enums to `scope`, and returns the messages other than map entries. */
export function linkFile(file: FileDescriptor, scope: Scope): Map<Structure, MessageDescriptor> {
  check(file.syntax === 'proto3', 'a file is not proto3');
  check(/^(\w+(\.\w+)*)?$/.test(file.package.slice(0, maxNameBytes)), 'a package has an invalid name');
  const messages = new Map<Structure, MessageDescriptor>();
  const entries = new Map<Structure, MessageDescriptor>();
  const declare = (outer: string, protos: readonly MessageDescriptor[], enums: readonly EnumDescriptor[]): void => {
    for (const { name, values } of enums) {
      // Of several names for one number, the first is printed.
      const names = values.map((each) => [each.number, each.name] as const).reverse();
      scope.enums.set(fullName(outer, name), new Map(names));
    }
    for (const proto of protos) {
      const type = new Structure(fullName(outer, proto.name));
      check(!scope.structures.has(type.name), `${type.name} is declared twice`);
      scope.structures.set(type.name, type);
      (proto.options.mapEntry ? entries : messages).set(type, proto);
      declare(type.name, proto.messages, proto.enums);
    }
  };
  declare(file.package, file.messages, file.enums);

  for (const [type, proto] of [...entries, ...messages]) {
    const fields = readFields(type, proto, scope, entries);
    check(type.define(fields).byNumber.size === fields.length, `${type.name} uses a field number twice`);
    if (entries.has(type)) checkEntry(type);
  }
  boxCycles(new Set(messages.keys()));
  return messages;
}

function checkEntry({ name, fields }: Structure): void {
  const [key, value] = fields;
  const isHalf = (field: Field | undefined, number: number, property: string): boolean =>
    field?.number === number && field.property === property && field.shape === 'plain';
  const isValid = fields.length === 2 && isHalf(key, 1, 'key') && isHalf(value, 2, 'value');
  check(
    isValid && !['float', 'double', 'bytes', 'message', 'enum'].includes(key!.type),
    `${name} is not a map's entry`,
  );
}

function readFields(
  owner: Structure,
  proto: MessageDescriptor,
  scope: Scope,
  entries: Map<Structure, unknown>,
): Field[] {
  const properties = new Set<string>();
  const cases = new Set<string>();
  const oneofs = new Map<number, string>();
  return proto.fields.map((descriptor) => {
    const { name, number, oneofIndex = 0, options } = descriptor;
    const path = fullName(owner.name, name);
    const declared = valueTypes[descriptor.type];
    const typeName = descriptor.typeName.slice(1);
    const message = declared === 'message' ? scope.structures.get(typeName) : undefined;
    const enumNames = declared === 'enum' ? scope.enums.get(typeName) : undefined;
    check(number > 0 && number < 2 ** 29, `${path} has an invalid number`);
    check(declared && (message ?? enumNames ?? !['message', 'enum'].includes(declared)), `${path} has an unknown type`);

    const entry = message && entries.has(message) ? message : undefined;
    const shape = shapeOf(descriptor, entry !== undefined, !entries.has(owner) && wrapper.test(typeName));
    check(!entry || (shape === 'map' && !entries.has(owner)), `${path} is not a valid map`);
    if (shape === 'oneof' && !oneofs.has(oneofIndex)) {
      const oneof = fullName('', proto.oneofs[oneofIndex]?.name ?? '');
      oneofs.set(oneofIndex, claimProperty(properties, oneof, number));
    }
    const { precision } = options.field;
    check(precision === undefined || (precision > 0 && precision <= 1e9), `${path} has an invalid precision`);

    const item = entry?.fields[1] ?? { type: declared, message, enumNames };
    const emptyFilter = shape === 'repeated' ? emptyFilters.get(path) : undefined;
    const own = {
      number,
      name,
      property: shape === 'oneof' ? oneofs.get(oneofIndex)! : claimProperty(properties, name, number),
      caseName: shape === 'oneof' ? claimProperty(cases, name, number) : '',
      shape,
      isPacked: shape === 'repeated' && wireTypeOf(item.type) !== WireType.LengthDelimited && options.packed !== false,
      precision,
      entry,
      emptyFilter: emptyFilter === undefined ? undefined : toBytes(emptyFilter),
    };
    return makeField(own, item);
  });
}

function shapeOf(field: FieldDescriptor, isEntry: boolean, isWrapper: boolean): Shape {
  if (field.label === repeatedLabel) return isEntry ? 'map' : 'repeated';
  if (field.proto3Optional) return 'optional';
  if (field.oneofIndex !== undefined) return 'oneof';
  return isWrapper ? 'optional' : 'plain';
}

/** Makes optional each singular field through which a message contains itself. This is Tarjan's algorithm. */
function boxCycles(types: ReadonlySet<Structure>): void {
  const isEdge = (field: Field): field is Field & { message: Structure } =>
    field.message !== undefined && types.has(field.message) && field.shape !== 'repeated' && field.shape !== 'map';
  const order = new Map<Structure, number>();
  const groups = new Map<Structure, number>();
  const stack: Structure[] = [];
  const visit = (type: Structure): number => {
    const own = order.size;
    order.set(type, own);
    stack.push(type);
    let lowest = own;
    for (const { message } of type.fields.filter(isEdge)) {
      if (!groups.has(message)) lowest = Math.min(lowest, order.get(message) ?? visit(message));
    }
    while (lowest === own && !groups.has(type)) groups.set(stack.pop()!, own);
    return lowest;
  };
  for (const type of types) if (!order.has(type)) visit(type);
  for (const type of types) {
    for (const field of type.fields.filter(isEdge)) {
      field.isBoxed = groups.get(field.message) === groups.get(type);
      if (field.isBoxed && field.shape === 'plain') field.shape = 'optional';
    }
  }
}
