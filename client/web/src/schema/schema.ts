import { check } from '../errors.js';
import { parseFileSet, type FileDescriptor, type Role } from './descriptors.js';
import type { Structure } from './fields.js';
import { fullName, linkFile } from './link.js';
import { ComponentType, EventType, MessageType, type CommandType } from './types.js';

const maxDescriptorBytes = 4 << 20;
const maxFiles = 1024;
const optionsFiles = ['google/protobuf/descriptor.proto', 'mayfly/options.proto'];

/** Identifies an event or a command. The component is 0 for a server's command. */
export const memberKey = (componentId: number, id: number): string => `${componentId}/${id}`;

/** The components, events and commands of some .proto files. */
export class Schema {
  /** By full name. It includes the components and the events. */
  readonly messages: ReadonlyMap<string, MessageType> = new Map();
  /** By id. */
  readonly components: ReadonlyMap<number, ComponentType> = new Map();
  /** By the ids of the component and the event, as in "1001/1". */
  readonly events: ReadonlyMap<string, EventType> = new Map();
  /** By the ids of the component and the command. */
  readonly commands: ReadonlyMap<string, CommandType> = new Map();
  /** @internal */
  readonly structures = new Map<string, Structure>();
  /** @internal */
  readonly enums = new Map<string, ReadonlyMap<number, string>>();

  /** @internal Each file must follow its imports. Throws MalformedError. */
  constructor(imports: readonly Schema[], files: readonly FileDescriptor[] = []) {
    for (const other of imports) this.#include(other);
    const addRoles = files.filter(({ name }) => !optionsFiles.includes(name)).map((file) => this.#addFile(file));
    for (const add of addRoles) add();
  }

  /** Reads a serialised FileDescriptorSet, which may be untrusted. */
  static parse(descriptors: Uint8Array): Schema {
    check(descriptors.length <= maxDescriptorBytes, 'it is over 4 MiB');
    const files = parseFileSet(descriptors);
    check(files.length <= maxFiles, 'there are too many files');
    return new Schema([], files);
  }

  #include(other: Schema): void {
    // Two runs of the generator may each have written a well-known file.
    for (const list of ['structures', 'enums', 'messages'] as const) {
      for (const [name, item] of other[list]) if (!this[list].has(name)) set<unknown>(this[list], name, item);
    }
    for (const [id, type] of other.components) claim(this.components, id, type);
    for (const [key, type] of other.events) claim(this.events, key, type);
    for (const [key, type] of other.commands) claim(this.commands, key, type);
  }

  /** Adds the messages and components. Returns a function that adds the events and commands, which name components. */
  #addFile(file: FileDescriptor): () => void {
    const events = new Map<Structure, Role>();
    for (const [structure, { options }] of linkFile(file, this)) {
      const { component, event } = options;
      check(!component || !event, `${structure.name} cannot be both a component and an event`);
      if (event) events.set(structure, event);
      const type = component ? new ComponentType(structure, this, component.id) : new MessageType(structure, this);
      set(this.messages, structure.name, type);
      if (!(type instanceof ComponentType)) continue;
      check(type.id >= 1000 || file.name === 'mayfly/standard.proto', `${type.name} has a reserved id`);
      claim(this.components, type.id, type);
    }
    return () => {
      for (const [structure, { id, of }] of events) {
        const type = new EventType(structure, this, id, this.#findComponent(structure.name, of));
        set(this.messages, type.name, type);
        claim(this.events, memberKey(type.componentId, id), type);
      }
      this.#addCommands(file);
    };
  }

  #addCommands(file: FileDescriptor): void {
    for (const service of file.services) {
      for (const method of service.methods) {
        const role = method.options.command;
        if (!role) continue;
        const name = fullName(fullName(file.package, service.name), method.name);
        const componentId = role.of === '' ? 0 : this.#findComponent(name, role.of);
        const request = this.messages.get(method.request.slice(1));
        const response = this.messages.get(method.response.slice(1));
        check(request && response, `${name} has an unknown type`);
        const target = componentId === 0 ? 'server' : 'entity';
        const command: CommandType = { kind: 'command', name, id: role.id, componentId, target, request, response };
        claim(this.commands, memberKey(componentId, role.id), command);
      }
    }
  }

  /** Resolves `of` as Protobuf resolves a field's type: from the innermost scope outwards. */
  #findComponent(owner: string, of: string): number {
    const scopes = of.startsWith('.') ? [] : owner.split('.').slice(0, -1);
    let type = this.messages.get([...scopes, of.replace(/^\./, '')].join('.'));
    while (!type && scopes.pop() !== undefined) type = this.messages.get([...scopes, of].join('.'));
    check(type instanceof ComponentType, `${owner} is of "${of}", which is not a component`);
    return type.id;
  }
}

function set<Item>(map: ReadonlyMap<unknown, Item>, key: unknown, item: Item): void {
  (map as Map<unknown, Item>).set(key, item);
}

function claim<Type extends { name: string; id: number }>(
  map: ReadonlyMap<unknown, Type>,
  key: unknown,
  type: Type,
): void {
  const owner = map.get(key) ?? type;
  check(type.id !== 0, `${type.name} needs a non-zero id`);
  check(owner === type, `${type.name} has id ${type.id}, as does ${owner.name}`);
  set(map, key, type);
}
