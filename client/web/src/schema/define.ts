// What generated modules call.
import { parseFile } from './descriptors.js';
import type { Picker, Setter } from './fields.js';
import { Schema } from './schema.js';
import type { CommandType, ComponentType, EventType, MessageType } from './types.js';

export type { EnumValue } from './types.js';

type Setters<T> = { readonly [Property in keyof T]?: Setter<T> };

/** `descriptor` has one character for each byte of a FileDescriptorProto. */
export function defineSchema(descriptor: string, imports: readonly Schema[]): Schema {
  const bytes = Uint8Array.from(descriptor, (character) => character.charCodeAt(0));
  return new Schema(imports, [parseFile(bytes)]);
}

export function defineMessage<T>(schema: Schema, name: string, setters: Setters<T> = {}): MessageType<T> {
  const type = schema.messages.get(name)!;
  for (const field of type.structure.fields) field.setter = (setters as Record<string, Setter>)[field.property];
  return type;
}

export function defineComponent<T>(
  schema: Schema,
  name: string,
  setters?: Setters<T>,
  picker?: Picker<T>,
): ComponentType<T> {
  const type = defineMessage(schema, name, setters);
  type.structure.picker = picker as Picker | undefined;
  return type as ComponentType<T>;
}

export function defineEvent<T>(schema: Schema, name: string): EventType<T> {
  return defineMessage(schema, name) as EventType<T>;
}

const findCommand = (schema: Schema, name: string): CommandType =>
  [...schema.commands.values()].find((command) => command.name === name)!;

export function defineCommand<Request, Response>(
  schema: Schema,
  name: string,
): CommandType<Request, Response, 'entity'> {
  return findCommand(schema, name) as CommandType<Request, Response, 'entity'>;
}

export function defineServerCommand<Request, Response>(
  schema: Schema,
  name: string,
): CommandType<Request, Response, 'server'> {
  return findCommand(schema, name) as CommandType<Request, Response, 'server'>;
}
