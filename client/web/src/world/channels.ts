import { UsageError } from '../errors.js';
import type { Authority } from '../replica/messages.js';
import type { Value } from '../schema/fields.js';
import { memberKey, type Schema } from '../schema/schema.js';
import type { CommandRef, CommandType, ComponentRef, ComponentType, EventRef, EventType } from '../schema/types.js';
import type { Binding } from './binding.js';
import { Pool, Queue, type Store } from './store.js';
import { UpdatePool } from './updates.js';

/** The pools of one component of the schema. */
export class ComponentChannel {
  readonly values: Pool<Value>;
  /** Only for the entities whose value this client may write. */
  readonly authority: Pool<Authority>;
  /** The values that no frame has shown yet. */
  readonly arrivals: Pool<true>;
  readonly added: Pool<true>;
  readonly removed: Queue<Value>;
  readonly updates: UpdatePool;
  readonly authorityChanges: Queue<Authority>;
  readonly refusals: Queue<unknown>;
  readonly interpolated: Pool<Value>;
  readonly predicted: Pool;
  /** Set while the server has sent rows of this component. */
  binding: Binding | undefined;

  constructor(
    store: Store,
    readonly type: ComponentType,
  ) {
    this.values = new Pool(store);
    this.authority = new Pool(store);
    this.arrivals = new Pool(store);
    this.added = new Pool(store, 'reactive');
    this.removed = new Queue(store, false);
    this.updates = new UpdatePool(store, type.structure);
    this.authorityChanges = new Queue(store, true);
    this.refusals = new Queue(store, true);
    this.interpolated = new Pool(store, 'lasting', true);
    this.predicted = new Pool(store);
  }
}

export class EventChannel {
  readonly events: Queue<Value>;
  readonly ticks: Queue<number>;
  readonly due: Pool<Value[]>;
  readonly missedInputs: Pool<unknown[]>;

  constructor(
    store: Store,
    readonly type: EventType,
  ) {
    this.events = new Queue(store, true);
    this.ticks = new Queue(store, true);
    this.due = new Pool(store, 'temporary', true);
    this.missedInputs = new Pool(store, 'temporary');
  }
}

export class CommandChannel {
  readonly requests: Queue<unknown>;
  readonly responses: Queue<unknown>;

  constructor(
    store: Store,
    readonly type: CommandType,
  ) {
    this.requests = new Queue(store, true);
    this.responses = new Queue(store, true);
  }
}

type SchemaType = ComponentType | EventType | CommandType;

/** The channels of one kind of type. Each is made when it is first needed. */
class ChannelSet<Type extends SchemaType, Channel> {
  readonly opened = new Map<Type, Channel>();
  readonly #byName = new Map<string, Type | undefined>();
  readonly #types = new Set<Type>();

  constructor(
    readonly owner: Channels,
    readonly kind: Type['kind'],
    readonly open: (type: Type) => Channel,
  ) {}

  add(type: Type): void {
    if (this.#types.has(type)) return;
    this.#types.add(type);
    this.#byName.set(type.name, type);
    // A command's name may leave out its service, unless two services have it.
    const short = type.name.replace(/\w+\.(\w+)$/, '$1');
    if (type.kind === 'command') this.#byName.set(short, this.#byName.has(short) ? undefined : type);
  }

  /** Returns undefined for a name while the schema has yet to come from the server. */
  find(ref: Type | string): Channel | undefined {
    const type = typeof ref === 'string' ? this.#byName.get(ref) : ref;
    let channel = type && this.opened.get(type);
    if (channel) return channel;
    if (type && this.#types.has(type)) this.opened.set(type, (channel = this.open(type)));
    else if (typeof ref !== 'string' || !this.owner.awaitsSchema) throw new UsageError(this.#explain(ref));
    return channel;
  }

  get(ref: Type | string): Channel {
    const channel = this.find(ref);
    if (channel) return channel;
    throw new UsageError(`'${ref as string}' is not known until the first frame with the server's schema: step first`);
  }

  #explain(ref: Type | string): string {
    if (typeof ref !== 'string') {
      if (ref?.kind !== this.kind) return `${ref?.name ?? String(ref)} is not one of a schema's ${this.kind}s`;
      return `${ref.name} is not in this client's schema: pass its file's \`schema\` to the Client`;
    }
    const lastPart = (name: string): string => name.slice(name.lastIndexOf('.') + 1).toLowerCase();
    const alike = [...this.#types].find(({ name }) => lastPart(name) === lastPart(ref));
    return `the schema has no ${this.kind} '${ref}'${alike ? `; did you mean ${alike.name}?` : ''}`;
  }
}

/** The types that a client knows: those of its own schema, or else those of its first server. */
export class Channels {
  readonly components: ChannelSet<ComponentType, ComponentChannel>;
  readonly events: ChannelSet<EventType, EventChannel>;
  readonly commands: ChannelSet<CommandType, CommandChannel>;
  /** What a server's schema must be compatible with. */
  schema: Schema;
  readonly #componentsById = new Map<number, ComponentType>();
  readonly #eventsByKey = new Map<string, EventType>();
  readonly #commandsByKey = new Map<string, CommandType>();

  constructor(
    store: Store,
    schema: Schema,
    public awaitsSchema: boolean,
  ) {
    this.components = new ChannelSet(this, 'component', (type) => new ComponentChannel(store, type));
    this.events = new ChannelSet(this, 'event', (type) => new EventChannel(store, type));
    this.commands = new ChannelSet(this, 'command', (type) => new CommandChannel(store, type));
    this.schema = schema;
    this.#addTypes(schema);
  }

  /** Takes the types of a server's schema, if the client has none of its own. */
  adopt(schema: Schema): void {
    if (!this.awaitsSchema) return;
    this.awaitsSchema = false;
    this.schema = schema;
    this.#addTypes(schema);
  }

  component(ref: ComponentRef): ComponentChannel {
    return this.components.get(ref);
  }

  event(ref: EventRef): EventChannel {
    return this.events.get(ref);
  }

  command(ref: CommandRef): CommandChannel {
    return this.commands.get(ref);
  }

  componentWithId(id: number): ComponentChannel | undefined {
    const type = this.#componentsById.get(id);
    return type && this.component(type);
  }

  eventWithId(componentId: number, id: number): EventChannel | undefined {
    const type = this.#eventsByKey.get(memberKey(componentId, id));
    return type && this.event(type);
  }

  commandWithId(componentId: number, id: number): CommandChannel | undefined {
    const type = this.#commandsByKey.get(memberKey(componentId, id));
    return type && this.command(type);
  }

  #addTypes({ components, events, commands }: Schema): void {
    const add = <Key, Type>(from: ReadonlyMap<Key, Type>, to: Map<Key, Type>, set: { add(type: Type): void }): void => {
      for (const [key, type] of from) {
        if (to.has(key)) continue;
        to.set(key, type);
        set.add(type);
      }
    };
    add(components, this.#componentsById, this.components);
    add(events, this.#eventsByKey, this.events);
    add(commands, this.#commandsByKey, this.commands);
  }
}
