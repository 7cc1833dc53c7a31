import { UsageError, type Disconnection } from '../errors.js';
import type { SpawnOrigin } from '../generated/mayfly/standard.mayfly.js';
import type { Authority, RemovalReason } from '../replica/messages.js';
import { localComponent } from '../schema/types.js';
import type {
  CommandRef,
  ComponentRef,
  ComponentType,
  EventRef,
  Immutable,
  LocalType,
  Untyped,
} from '../schema/types.js';
import type { Identity } from '../session/handshake.js';
import type { CommandChannel, ComponentChannel, EventChannel } from './channels.js';
import type { Core } from './core.js';
import type { Entity } from './entity.js';
import type { CommandRequest } from './incoming_requests.js';
import type { CommandResponse } from './outgoing_requests.js';
import type { Pool } from './store.js';
import type { Update } from './updates.js';

/** @internal Gives a term's value for an entity that matches. */
export interface Source {
  at(index: number): unknown;
}

/** @internal */
export interface Selection {
  /** The entities that have the term's component. */
  readonly pool: Pool;
  readonly source: Source;
}

/** A term of a query that yields a `T`. */
export interface Term<T> {
  readonly kind: 'term';
  readonly name: string;
  /** Only for inference. */
  readonly valueType?: T;
  /** @internal Returns undefined for a type that has yet to come from the server. */
  select(core: Core): Selection | undefined;
}

/** A term of a query that yields nothing. */
export interface Filter {
  readonly kind: 'with' | 'without';
  readonly term: Readable;
}

/** What can be read from an entity. A string is the name of a component. */
export type Readable = ComponentType | LocalType<Untyped> | Term<unknown> | string;
export type QueryTerm = Readable | Filter;

export type ValueOf<R> =
  R extends ComponentType<infer T>
    ? Immutable<T>
    : R extends LocalType<infer T>
      ? T
      : R extends Term<infer T>
        ? T
        : Untyped;

const whole = (pool: Pool): Selection => ({ pool, source: pool });

/** @internal Reactive components exist only during a frame. */
export function select(core: Core, term: Readable): Selection | undefined {
  let selection: Selection | undefined;
  if (typeof term === 'string' || term?.kind === 'component') {
    const channel = core.channels.components.find(term);
    selection = channel && whole(channel.values);
  } else if (term?.kind === 'local') {
    selection = whole(core.localPool(term));
  } else if (term?.kind === 'term') {
    selection = term.select(core);
  } else {
    throw new UsageError(
      `${nameOf(term)} is not a component, a local component or a term such as ReceivedEvents(Event)`,
    );
  }
  if (core.phase === 'frame' || !selection || selection.pool.lifetime === 'lasting') return selection;
  if (core.phase === 'idle') return selection.pool.lifetime === 'reactive' ? undefined : selection;
  throw new UsageError(
    `${nameOf(term)} lasts for one frame, and is gone before drawing: read it in an update system, and keep what ` +
      'drawing needs in a local component',
  );
}

/** @internal */
export const nameOf = (ref: string | { readonly name: string }): string =>
  typeof ref === 'string' ? ref : (ref?.name ?? String(ref));

type Pick<Channel> = (channel: Channel, core: Core) => Pool | Selection;

function term<T, Channel>(
  label: string,
  of: string,
  find: (core: Core) => Channel | undefined,
  pick: Pick<Channel>,
): Term<T> {
  return {
    kind: 'term',
    name: of === '' ? label : `${label}(${of})`,
    select(core) {
      const channel = find(core);
      const picked = channel && pick(channel, core);
      return picked && ('source' in picked ? picked : whole(picked));
    },
  };
}

/** @internal */
export const ofComponent = <T>(label: string, ref: ComponentRef, pick: Pick<ComponentChannel>): Term<T> =>
  term(label, nameOf(ref), (core) => core.channels.components.find(ref), pick);
/** @internal */
export const ofEvent = <T>(label: string, ref: EventRef, pick: Pick<EventChannel>): Term<T> =>
  term(label, nameOf(ref), (core) => core.channels.events.find(ref), pick);
const ofCommand = <T>(label: string, ref: CommandRef, pick: Pick<CommandChannel>): Term<T> =>
  term(label, nameOf(ref), (core) => core.channels.commands.find(ref), pick);
const ofWorld = <T>(label: string, pick: (core: Core) => Pool): Term<T> => term(label, '', (core) => core, pick);

/** Matches the entities that have the component. */
export const With = (term: Readable): Filter => ({ kind: 'with', term });

/** Matches the entities that lack the component. */
export const Without = (term: Readable): Filter => ({ kind: 'without', term });

/** Matches the entities whose component this client may write. */
export const Authoritative = (component: ComponentRef): Filter =>
  With(ofComponent('Authoritative', component, ({ authority }) => authority));

/** Like Authoritative, and yields the value to change, as `world.write()` does. */
export const Write = <T = Untyped>(component: ComponentRef<T>): Term<T> =>
  ofComponent('Write', component, (channel, core) => ({
    pool: channel.authority,
    source: { at: (index) => core.outbox.write(channel, core.store.entities[index]!) },
  }));

/** One Update for each tick in which another peer changed the component, which already has the final value. */
export const ReceivedUpdates = <T = Untyped>(component: ComponentRef<T>): Term<readonly Update<T>[]> =>
  ofComponent('ReceivedUpdates', component, ({ updates, type }) => {
    if (updates.isPollOnly)
      throw new UsageError(`pollOnly() has switched off ReceivedUpdates(${type.name}): use Changed()`);
    return { pool: updates, source: { at: (index) => updates.build(index) } };
  });

/** Matches the same entities as ReceivedUpdates, and yields the component itself. It allocates nothing. */
export const Changed = <T = Untyped>(component: ComponentRef<T>): Term<Immutable<T>> =>
  ofComponent('Changed', component, ({ updates }) => updates);

export const ComponentAdded = (component: ComponentRef): Term<true> =>
  ofComponent('ComponentAdded', component, ({ added }) => added);

/** Yields the component's last value. */
export const ComponentRemoved = <T = Untyped>(component: ComponentRef<T>): Term<Immutable<T>> =>
  ofComponent('ComponentRemoved', component, ({ removed }) => removed.pool);

/** The states of authority that this client has entered, in order. */
export const AuthorityChanges = (component: ComponentRef): Term<readonly Authority[]> =>
  ofComponent('AuthorityChanges', component, ({ authorityChanges }) => authorityChanges.pool);

export interface WriteRefusal {
  /** The exceeded limit or the invalid value. It is empty if a validator refused the write. */
  readonly reason: string;
}

/** This client's writes that the server has refused. The correction is in ReceivedUpdates. */
export const WriteRefusals = (component: ComponentRef): Term<readonly WriteRefusal[]> =>
  ofComponent('WriteRefusals', component, ({ refusals }) => refusals.pool);

export const ReceivedEvents = <T = Untyped>(event: EventRef<T>): Term<readonly Immutable<T>[]> =>
  ofEvent('ReceivedEvents', event, ({ events }) => events.pool);

/** The server tick of each item of ReceivedEvents. */
export const EventTicks = (event: EventRef): Term<readonly number[]> =>
  ofEvent('EventTicks', event, ({ ticks }) => ticks.pool);

/** On the target entity, if this client has authority over the command's component. */
export const CommandRequests = <Request = Untyped, Response = Untyped>(
  command: CommandRef<Request, Response>,
): Term<readonly CommandRequest<Request, Response>[]> =>
  ofCommand('CommandRequests', command, ({ requests }) => requests.pool);

/** On the request's `from` entity, or else on `world.connection`. */
export const CommandResponses = <Request = Untyped, Response = Untyped>(
  command: CommandRef<Request, Response>,
): Term<readonly CommandResponse<Request, Response>[]> =>
  ofCommand('CommandResponses', command, ({ responses }) => responses.pool);

export const EntityAdded: Term<true> = ofWorld('EntityAdded', (core) => core.entityAdded);

/** The entity's values stay readable for this frame, and only queries with a reactive term match it. */
export const EntityRemoved: Term<{ readonly reason: RemovalReason }> = ofWorld(
  'EntityRemoved',
  (core) => core.entityRemoved.pool,
);

/** On `world.connection`, when the first tick has arrived. */
export const Connected: Term<{ readonly identity: Identity }> = ofWorld('Connected', (core) => core.connected.pool);

/** On `world.connection`, when everything that the client could see on joining has arrived. */
export const Synchronized: Term<true> = ofWorld('Synchronized', (core) => core.synchronized.pool);

/** On `world.connection`. If Connected is in the same frame, Connected happened first. */
export const Disconnected: Term<Disconnection> = ofWorld('Disconnected', (core) => core.disconnected.pool);

export interface ConnectionInfo {
  readonly identity: Identity;
  /** The URL at which the connection began. */
  readonly address: string;
  /** The link is down, and the session is waiting to resume. */
  readonly reconnecting: boolean;
}

/** On `world.connection`, while the client is connected. */
export const Connection: LocalType<ConnectionInfo> = localComponent('Connection');

export interface PredictedSpawnInfo {
  /** The entity whose input spawned it. */
  readonly by: Entity;
  readonly origin: Immutable<SpawnOrigin>;
  /** The id of its first schema component, which the server's entity must have too. */
  readonly kind: number;
}

/** Marks a local entity that a step function has spawned, until the server's entity takes it over. */
export const PredictedSpawn: LocalType<PredictedSpawnInfo> = localComponent('PredictedSpawn');
