// The part of google/protobuf/descriptor.proto that a client reads, with the options of mayfly/options.proto.
// A library's reflection would be a third of the whole bundle.
import { Decoder } from './decode.js';
import { makeField, Structure, type Field, type Shape, type ValueType } from './fields.js';

/** Any of (mayfly.component), (mayfly.event) and (mayfly.command). */
export interface Role {
  readonly id: number;
  readonly of: string;
}

export interface FieldDescriptor {
  readonly name: string;
  readonly number: number;
  readonly label: number;
  readonly type: number;
  readonly typeName: string;
  readonly options: { readonly packed?: boolean; readonly field: { readonly precision?: number } };
  readonly oneofIndex?: number;
  readonly proto3Optional: boolean;
}

export interface EnumDescriptor {
  readonly name: string;
  readonly values: readonly { readonly name: string; readonly number: number }[];
}

export interface MessageDescriptor {
  readonly name: string;
  readonly fields: readonly FieldDescriptor[];
  readonly messages: readonly MessageDescriptor[];
  readonly enums: readonly EnumDescriptor[];
  readonly options: { readonly mapEntry: boolean; readonly component?: Role; readonly event?: Role };
  readonly oneofs: readonly { readonly name: string }[];
}

export interface MethodDescriptor {
  readonly name: string;
  readonly request: string;
  readonly response: string;
  readonly options: { readonly command?: Role };
}

export interface FileDescriptor {
  readonly name: string;
  readonly package: string;
  readonly messages: readonly MessageDescriptor[];
  readonly enums: readonly EnumDescriptor[];
  readonly services: readonly { readonly name: string; readonly methods: readonly MethodDescriptor[] }[];
  readonly syntax: string;
}

/** A schema of the largest size takes well under this. */
const maxDescriptorMemory = 256 << 20;

function describe(
  fields: Record<string, [number: number, type: ValueType | Structure, shape?: Shape]>,
  type = new Structure(''),
): Structure {
  return type.define(
    Object.entries(fields).map(([property, [number, kind, shape = 'plain']]): Field =>
      makeField(
        { number, name: property, property, shape },
        kind instanceof Structure ? { type: 'message', message: kind } : { type: kind },
      ),
    ),
  );
}

const name: [number, ValueType] = [1, 'string'];
const role = describe({ id: [1, 'uint32'], of: [2, 'string'] });
const enumeration = describe({ name, values: [2, describe({ name, number: [2, 'int32'] }), 'repeated'] });
const field = describe({
  name,
  number: [3, 'int32'],
  label: [4, 'int32'],
  type: [5, 'int32'],
  typeName: [6, 'string'],
  options: [
    8,
    describe({ packed: [2, 'bool', 'optional'], field: [62930, describe({ precision: [1, 'double', 'optional'] })] }),
  ],
  oneofIndex: [9, 'int32', 'optional'],
  proto3Optional: [17, 'bool'],
});
const message = new Structure('');
describe(
  {
    name,
    fields: [2, field, 'repeated'],
    messages: [3, message, 'repeated'],
    enums: [4, enumeration, 'repeated'],
    options: [
      7,
      describe({ mapEntry: [7, 'bool'], component: [62930, role, 'optional'], event: [62931, role, 'optional'] }),
    ],
    oneofs: [8, describe({ name }), 'repeated'],
  },
  message,
);
const method = describe({
  name,
  request: [2, 'string'],
  response: [3, 'string'],
  options: [4, describe({ command: [62930, role, 'optional'] })],
});
const file = describe({
  name,
  package: [2, 'string'],
  messages: [4, message, 'repeated'],
  enums: [5, enumeration, 'repeated'],
  services: [6, describe({ name, methods: [2, method, 'repeated'] }), 'repeated'],
  syntax: [12, 'string'],
});
const fileSet = describe({ files: [1, file, 'repeated'] });

// These throw for bytes that are malformed or too costly.

export function parseFile(bytes: Uint8Array): FileDescriptor {
  return new Decoder().decode(file, bytes) as unknown as FileDescriptor;
}

export function parseFileSet(bytes: Uint8Array): FileDescriptor[] {
  const decoder = new Decoder();
  decoder.maxBytes = maxDescriptorMemory;
  return decoder.decode(fileSet, bytes).files as FileDescriptor[];
}
