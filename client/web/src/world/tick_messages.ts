import { MalformedError, UsageError } from '../errors.js';
import { printable } from '../protobuf/bytes.js';
import type { HeldRow } from '../replica/held_rows.js';
import type { ChangeSet } from '../replica/replica.js';
import type { EntityRecord, Row } from '../replica/table.js';
import type { Value } from '../schema/fields.js';
import { expandFloats } from '../schema/rounded_floats.js';
import { memberKey } from '../schema/schema.js';
import { assignMessage } from '../schema/values.js';
import { parentOf, type Leaf } from './binding.js';
import type { EventChannel } from './channels.js';
import type { Core } from './core.js';
import type { WaitingRequest } from './incoming_requests.js';
import type { Outcome } from './outgoing_requests.js';
import type { Projection } from './projection.js';
import { bitOf } from './updates.js';

export interface DecodedEvent {
  readonly record: EntityRecord;
  readonly channel: EventChannel;
  readonly value: Value;
}

/** The parts of one tick that follow its rows: authority, corrections, events, requests and responses. */
export class TickMessages {
  readonly events: readonly DecodedEvent[];
  readonly #core: Core;
  readonly #projection: Projection;
  readonly #changes: ChangeSet;
  /** The server's value for each change of authority that is a loss, and for each correction. */
  readonly #losses: readonly (Value | undefined)[];
  readonly #corrected: readonly (Value | undefined)[];
  readonly #requests: readonly WaitingRequest[];
  readonly #responses: readonly Outcome[];

  /** Decodes everything that can be malformed or too large, and changes nothing that the game can see. */
  constructor(core: Core, projection: Projection, changes: ChangeSet) {
    const { decoder, message } = changes;
    this.#core = core;
    this.#projection = projection;
    this.#changes = changes;
    const load = (row: HeldRow, values: Row): Value | undefined =>
      projection.bindings.get(row.table)?.load(values, decoder);
    this.#losses = changes.authorityChanges.map(({ row, authority }) =>
      authority === 'NotAuthoritative' ? load(row, row.table.row(row.place)) : undefined,
    );
    this.#corrected = changes.corrections.map(({ row, values }) => load(row, values));
    const before = decoder.bytes;
    this.events = this.#decodeEvents(changes);
    this.#requests = core.inbox.decode(message.requests, decoder);
    this.#responses = core.requests.decode(message.responses, decoder);
    core.queuedBytes += decoder.bytes - before;
  }

  apply(merges: boolean): void {
    const core = this.#core;
    const projection = this.#projection;
    const { tick, authorityChanges, corrections } = this.#changes;
    authorityChanges.forEach(({ row, authority }, position) => {
      const binding = projection.bindings.get(row.table);
      const { index } = row.record;
      if (authority === 'LossImminent' && !core.outbox.handovers.has(row))
        core.outbox.handovers.set(row, { isSeen: false, isDelayed: false });
      if (!binding) return;
      const servers = this.#losses[position];
      if (servers) this.#converge(row, row.table.row(row.place), servers, tick, merges);
      if (servers) assignMessage(binding.channel.type.structure, binding.values[row.place]!, servers);
      binding.handles[row.place] = servers ? index : -index;
      core.setAuthority(binding.channel, projection.entityOf(row.record), authority);
    });
    corrections.forEach(({ row, values }, position) => {
      const servers = this.#corrected[position];
      if (servers) this.#converge(row, values, servers, tick, merges);
    });
    this.#postRefusals(this.#changes);
    for (const { record, channel, value } of this.events) {
      const entity = projection.entityOf(record);
      channel.events.post(entity, value);
      channel.ticks.post(entity, tick);
      core.unseen.delete(entity);
    }
    core.inbox.add(this.#requests);
    for (const response of this.#responses) core.requests.resolve(response);
  }

  #decodeEvents({ message, decoder }: ChangeSet): DecodedEvent[] {
    const events: DecodedEvent[] = [];
    for (const { entity, component, event, payload } of message.events) {
      const servers = this.#projection.replica.schema.events.get(memberKey(component, event));
      const bytes = servers ? expandFloats({ type: servers.structure, isEvent: true }, payload) : payload;
      const channel = this.#core.channels.eventWithId(component, event);
      const value = channel && decoder.decode(channel.type.structure, bytes);
      if (value) events.push({ record: this.#projection.replica.entities.get(entity)!, channel, value });
    }
    return events;
  }

  /** Updates the leaves in which the world's value differs from `values`, and leaves the others unrounded. */
  #converge({ table, place, record }: HeldRow, values: Row, servers: Value, tick: number, merges: boolean): void {
    const binding = this.#projection.bindings.get(table)!;
    const { updates, arrivals, type } = binding.channel;
    const value = binding.values[place]!;
    let leaves: Leaf[];
    try {
      const { columns, blobs } = binding.compare(value, values);
      leaves = [...columns.keys()].map((index) => binding.columns[index]!);
      for (const index of blobs.keys()) leaves.push(binding.blobs[index]!);
    } catch (error) {
      // A value that cannot be encoded cannot be compared either.
      if (!(error instanceof UsageError || error instanceof MalformedError)) throw error;
      return assignMessage(type.structure, value, servers);
    }
    for (const leaf of leaves) {
      if (!arrivals.has(record.index)) updates.post(record.index, value, bitOf(leaf.member), tick, merges);
      updates.noteMember(record.index, leaf.member);
      parentOf(value, leaf)[leaf.field.property] = parentOf(servers, leaf)[leaf.field.property];
    }
  }

  #postRefusals({ message }: ChangeSet): void {
    for (const refusal of message.refusals) {
      const record = this.#projection.replica.entities.get(refusal.entity);
      const channel = this.#core.channels.componentWithId(refusal.component);
      const reason = printable(refusal.reason);
      if (!record || !channel) continue;
      channel.refusals.post(this.#projection.entityOf(record), { reason });
      this.#core.queuedBytes += 2 * reason.length;
      if (reason)
        this.#core.warn(`the server refused a write to ${channel.type.name} of entity ${record.id}: ${reason}`);
    }
  }
}
