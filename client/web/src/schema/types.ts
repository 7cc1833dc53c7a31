import { Decoder } from './decode.js';
import { encodeMessage } from './encode.js';
import type { Structure } from './fields.js';
import { messageToJson, type Json } from './json.js';
import type { Schema } from './schema.js';
import { copyMessage } from './values.js';

type Leaf = string | number | bigint | boolean | undefined | Uint8Array;

/** `T`, with nothing that can be changed at any depth. */
export type Immutable<T> = unknown extends T
  ? T
  : T extends Leaf
    ? T
    : T extends ReadonlyMap<infer Key, infer Item>
      ? ReadonlyMap<Key, Immutable<Item>>
      : T extends readonly (infer Item)[]
        ? readonly Immutable<Item>[]
        : { readonly [Property in keyof T]: Immutable<T[Property]> };

/** `T`, in which any field may be left out, and a 64-bit field may be a safe integer. */
export type Init<T> = unknown extends T
  ? T
  : T extends bigint
    ? bigint | number
    : T extends Leaf
      ? T
      : T extends ReadonlyMap<infer Key, infer Item>
        ? ReadonlyMap<Key, Init<Item>>
        : T extends readonly (infer Item)[]
          ? readonly Init<Item>[]
          : { readonly [Property in keyof T]?: Init<T[Property]> };

/** An enum's values. A newer peer may send a number that has no name here. */
export type EnumValue<Enum> = Enum[keyof Enum] | (number & {});

/** A value whose type is known only from the handshake. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Untyped = any;

/** A message of a schema. Its values are plain objects. */
export class MessageType<T = Untyped> {
  /** With the package, such as "arena.Health". */
  readonly name: string;
  /** @internal */
  readonly structure: Structure;
  /** @internal */
  readonly schema: Schema;
  /** Only for inference. */
  declare readonly valueType?: T;

  /** @internal */
  constructor(structure: Structure, schema: Schema) {
    this.name = structure.name;
    this.structure = structure;
    this.schema = schema;
  }

  /** A deep copy of `init`, with defaults for the rest. Throws UsageError for a value that a field cannot hold. */
  create(init?: Init<T>): T {
    return copyMessage(this.structure, init ?? {}) as T;
  }

  encode(value: Init<T>): Uint8Array {
    return encodeMessage(this.structure, copyMessage(this.structure, value as object));
  }

  /** Throws MalformedError. Unknown fields are dropped. */
  decode(bytes: Uint8Array): T {
    return new Decoder().decode(this.structure, bytes) as T;
  }

  /** The value as a world file has it. */
  toJson(value: Init<T>): Json {
    return messageToJson(
      this.schema,
      this.structure,
      copyMessage(this.structure, value as object),
      this instanceof ComponentType,
    );
  }
}

/** A component and its value, for `createLocal()` and `spawn()`. */
export interface ComponentValue {
  readonly type: ComponentType | LocalType<unknown>;
  readonly value: unknown;
}

export class ComponentType<T = Untyped> extends MessageType<T> {
  readonly kind = 'component';
  readonly id: number;

  /** @internal */
  constructor(structure: Structure, schema: Schema, id: number) {
    super(structure, schema);
    this.id = id;
  }

  of(init?: Init<T>): ComponentValue {
    return { type: this, value: init ?? {} };
  }
}

export class EventType<T = Untyped> extends MessageType<T> {
  readonly kind = 'event';
  readonly id: number;
  /** The component whose writer emits the event. */
  readonly componentId: number;

  /** @internal */
  constructor(structure: Structure, schema: Schema, id: number, componentId: number) {
    super(structure, schema);
    this.id = id;
    this.componentId = componentId;
  }
}

export interface CommandType<
  Request = Untyped,
  Response = Untyped,
  Target extends 'entity' | 'server' = 'entity' | 'server',
> {
  readonly kind: 'command';
  /** With the service, such as "arena.Commands.Snatch". */
  readonly name: string;
  readonly id: number;
  /** The component whose writer answers, or 0 for the server. */
  readonly componentId: number;
  readonly target: Target;
  readonly request: MessageType<Request>;
  readonly response: MessageType<Response>;
}

/** A component that is never sent. It can hold anything, and go on any entity. */
export interface LocalType<T> {
  readonly kind: 'local';
  readonly name: string;
  readonly isTemporary: boolean;
  of(value: T): ComponentValue;
}

/** Declares a local component. A `temporary` one is removed at the end of each frame. */
export function localComponent<T = true>(name: string, { temporary = false } = {}): LocalType<T> {
  const type: LocalType<T> = { kind: 'local', name, isTemporary: temporary, of: (value) => ({ type, value }) };
  return type;
}

// A string is a name in the schema, such as "arena.Health".
export type ComponentRef<T = Untyped> = ComponentType<T> | string;
export type EventRef<T = Untyped> = EventType<T> | string;
export type CommandRef<Request = Untyped, Response = Untyped> = CommandType<Request, Response> | string;
