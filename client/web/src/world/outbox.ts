import { checkOptions, UsageError } from '../errors.js';
import { Interest } from '../generated/mayfly/standard.mayfly.js';
import { toBytes } from '../protobuf/bytes.js';
import type { Int64 } from '../protobuf/int64.js';
import { isHeld, type HeldRow, type RowChange, type SentWrite } from '../replica/held_rows.js';
import { commandStatuses, type CommandStatus } from '../replica/messages.js';
import type { Value } from '../schema/fields.js';
import { compactFloats, roundFloats, type RoundingScope } from '../schema/rounded_floats.js';
import { memberKey } from '../schema/schema.js';
import type { EventType } from '../schema/types.js';
import { assignMessage } from '../schema/values.js';
import type { ComponentChannel } from './channels.js';
import type { Core } from './core.js';
import type { Entity } from './entity.js';
import { WriteGroups, type OpenWrite } from './groups.js';
import { checkInterest } from './interest_check.js';

export interface EmitOptions {
  /** Only the server and the clients with one of these attributes get the event. An empty list means only the server. */
  readonly audience?: readonly string[];
  /** This client gets the event too. */
  readonly echo?: boolean;
}

interface Request {
  readonly id: number;
  readonly entity: bigint;
  readonly component: number;
  readonly command: number;
  readonly payload: Uint8Array;
}

/** A wire.PeerFrame that is being built. */
export class PeerFrame {
  readonly writes: (SentWrite & { entity: Int64; component: number; epoch: Int64; group: number; systems: number })[] =
    [];
  readonly emissions: { event: object; epoch: Int64; group: number; audience: Uint8Array[]; echo: boolean }[] = [];
  readonly answers: {
    id: Int64;
    status: number;
    payload: Uint8Array;
    group: number;
    durable: boolean;
    system: number;
  }[] = [];
  readonly releases: { entity: Int64; component: number; epoch: Int64 }[] = [];
  requests: (Request & { group: number; timeoutMs?: number; deadlineMs?: number })[] = [];
  drain = false;
  readonly failedGroups: number[] = [];
  pauseMs = 0;

  get isEmpty(): boolean {
    const { writes, emissions, answers, releases, requests } = this;
    return writes.length + emissions.length + answers.length + releases.length + requests.length === 0 && !this.drain;
  }
}

/** What game code has done since the last frame was sent. Each connection has its own. */
export class Outbox {
  frame = new PeerFrame();
  readonly groups = new WriteGroups();
  /** By value, in the order taken. */
  readonly writes = new Map<Value, OpenWrite>();
  /** Systems get one frame to react to a handover before it is acknowledged. */
  readonly handovers = new Map<HeldRow, { isSeen: boolean; isDelayed: boolean }>();
  readonly #core: Core;
  /** The handlers of requests up to this one may have made a write that was undone. */
  #newestRevertedId: Int64 = 0;

  constructor(core: Core) {
    this.#core = core;
  }

  /** Whether collect() would find nothing. */
  get isIdle(): boolean {
    return this.writes.size + this.handovers.size === 0 && this.frame.isEmpty;
  }

  /** The client must have authority. */
  write(channel: ComponentChannel, entity: Entity): Value {
    const value = channel.values.at(entity.index);
    if (!entity.record) return value;
    if (channel.updates.has(entity.index) && !channel.updates.isPollOnly) channel.updates.build(entity.index);
    let write = this.writes.get(value);
    if (!write) this.writes.set(value, (write = { channel, entity, value, systems: 0, group: 0 }));
    write.systems |= this.#core.systemBit;
    this.groups.watch(write);
    return value;
  }

  emit(row: HeldRow, type: EventType, bytes: Uint8Array, options: EmitOptions): void {
    checkOptions(options, ['audience', 'echo']);
    const { audience, echo } = options;
    const scope = this.#roundingOf(type);
    const payload = scope ? compactFloats(scope, roundFloats(scope, bytes)) : bytes;
    if (audience !== undefined && !Array.isArray(audience))
      throw new UsageError('an audience must be an array of attributes');
    this.frame.emissions.push({
      event: { entity: row.record.id, component: type.componentId, event: type.id, payload },
      epoch: row.epoch,
      group: this.groups.open,
      audience: (audience?.length === 0 ? ['mayfly:nobody'] : (audience ?? [])).map(toBytes),
      echo: Boolean(echo),
    });
  }

  /** An event as other peers will read it. */
  asReceived(type: EventType, event: Value): Value {
    const scope = this.#roundingOf(type);
    return type.decode(scope ? roundFloats(scope, type.encode(event)) : type.encode(event)) as Value;
  }

  request(request: Request): void {
    this.frame.requests.push({ ...request, group: this.groups.open });
  }

  answer(id: Int64, status: CommandStatus, payload: Uint8Array | string, durable = false): void {
    if (this.#core.outbox !== this) return;
    const rest = { group: this.groups.open, durable, system: this.#core.systemBit };
    this.frame.answers.push({ id, status: commandStatuses.indexOf(status), payload: toBytes(payload), ...rest });
  }

  refuseInsideGroup(): void {
    if (this.groups.open !== 0) throw new UsageError('do not run a frame or disconnect inside world.atomically()');
  }

  atomically(changes: () => unknown): void {
    const { frame, groups } = this;
    const [emissions, requests, answers] = [frame.emissions.length, frame.requests.length, frame.answers.length];
    let stands = false;
    let fault: string | undefined;
    groups.begin();
    try {
      if (changes() instanceof Promise)
        throw new UsageError('atomically() cannot wait, so its function must not be async');
      fault = groups.depth === 1 ? this.#findFault(groups.changed()) : undefined;
      stands = fault === undefined;
    } finally {
      groups.end(stands);
      if (!stands) this.#undoMessages(emissions, requests, answers, fault);
    }
  }

  /** Cuts the frame's lists back to these lengths. With a `fault`, the group's callers are told of it. */
  #undoMessages(emissions: number, requests: number, answers: number, fault: string | undefined): void {
    const { frame } = this;
    const message = 'the request was not sent, since its group was undone';
    frame.emissions.length = emissions;
    for (const { id } of frame.requests.splice(requests))
      this.#core.requests.resolve({ id, status: 'PermissionDenied', message });
    const answered = frame.answers.splice(answers);
    if (!fault) return;
    for (const { id } of answered)
      this.answer(id, 'InternalError', `the handler's changes were undone, since ${fault}`);
    this.#core.logger.error(`a group was undone, since ${fault}`);
  }

  /** Completes the frame with what has been written, and with the handovers to acknowledge. */
  collect(): void {
    const core = this.#core;
    const { frame, groups } = this;
    let revertedSystems = 0;
    for (const write of this.writes.values()) {
      const row = this.#rowOf(write);
      if (!row) continue;
      const group = groups.rootOf(write.group);
      const change = this.#compare(write, row);
      if (typeof change === 'string') {
        this.#revert(write, row, group, change);
        revertedSystems |= write.systems;
      } else if (change.columns.size + change.blobs.size !== 0) {
        const sent = core.projection!.replica.heldRows.write(row, change);
        // Only a response has a use for the systems.
        const systems = core.inbox.newestId === 0 ? 0 : write.systems;
        frame.writes.push({
          ...sent,
          entity: row.record.id,
          component: write.channel.type.id,
          epoch: row.epoch,
          group,
          systems,
        });
      }
    }
    for (const answer of frame.answers) {
      const isUntrue = answer.durable ? answer.id <= this.#newestRevertedId : answer.system & revertedSystems;
      if (!isUntrue || commandStatuses[answer.status] !== 'Success') continue;
      answer.status = commandStatuses.indexOf('InternalError');
      answer.payload = toBytes('a value that was written meanwhile could not be stored');
    }
    for (const items of [frame.emissions, frame.requests, frame.answers]) {
      for (const item of items) item.group = groups.rootOf(item.group);
    }
    groups.reset();
    if (this.writes.size !== 0) this.writes.clear();
    this.#release();
  }

  forgetEndedHandovers(): void {
    for (const row of this.handovers.keys()) if (!isHeld(row)) this.handovers.delete(row);
  }

  #roundingOf({ componentId, id }: EventType): RoundingScope | undefined {
    const servers = this.#core.projection!.replica.schema.events.get(memberKey(componentId, id));
    return servers && { type: servers.structure, isEvent: true };
  }

  #rowOf({ channel, entity, value }: OpenWrite): HeldRow | undefined {
    const isWritable = channel.authority.has(entity.index) && channel.values.at(entity.index) === value;
    return isWritable ? this.#core.heldRow(channel, entity) : undefined;
  }

  /** Returns why the value cannot be sent, if it cannot. */
  #compare({ channel, entity, value }: OpenWrite, row: HeldRow): RowChange | string {
    try {
      const change = channel.binding!.compare(value, row.sent);
      if (channel.type === Interest && change.blobs.size !== 0) checkInterest(value as unknown as Interest);
      return change;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return `${channel.type.name} of ${entity} cannot be sent: ${error.message}`;
    }
  }

  #findFault(writes: readonly OpenWrite[]): string | undefined {
    for (const write of writes) {
      const row = this.#rowOf(write);
      const change = row && this.#compare(write, row);
      if (typeof change === 'string') return change;
    }
    return undefined;
  }

  #revert({ channel, value }: OpenWrite, row: HeldRow, group: number, fault: string): void {
    assignMessage(channel.type.structure, value, channel.binding!.load(row.sent));
    this.#newestRevertedId = this.#core.inbox.newestId;
    if (group !== 0) this.frame.failedGroups.push(group);
    this.#core.logger.error(`a write was undone, since ${fault}`);
  }

  #release(): void {
    if (this.handovers.size === 0) return;
    this.forgetEndedHandovers();
    const projection = this.#core.projection!;
    for (const [row, { isSeen, isDelayed }] of this.handovers) {
      if (!isSeen || isDelayed) continue;
      this.handovers.delete(row);
      this.frame.releases.push({ entity: row.record.id, component: row.table.layout.type.id, epoch: row.epoch });
      const channel = projection.bindings.get(row.table)?.channel;
      if (channel) this.#core.setAuthority(channel, projection.entityOf(row.record), 'NotAuthoritative');
    }
  }
}
