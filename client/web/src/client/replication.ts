import { ConnectionError, MalformedError, type Disconnection } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import type { ArrivedTicks } from '../latency/server_clock.js';
import { serialise } from '../replica/messages.js';
import { Replica } from '../replica/replica.js';
import { worldTooLarge } from '../schema/decode.js';
import type { Init } from '../schema/types.js';
import { Kind, type Message } from '../session/framing.js';
import { decodeIdentity, type Admission } from '../session/handshake.js';
import type { MessageStream } from '../session/message_stream.js';
import type { Core } from '../world/core.js';
import { IncomingRequests } from '../world/incoming_requests.js';
import { Outbox, PeerFrame } from '../world/outbox.js';
import { placeHeldChildren } from '../world/parents.js';
import { Projection } from '../world/projection.js';
import { StrayWrites } from '../world/stray_writes.js';
import { Connection, type ConnectionInfo } from '../world/terms.js';
import type { World } from '../world/world.js';
import type { Settings } from './options.js';

const malformedTick = { reason: 'ProtocolError', message: 'the server sent a malformed tick' } as const;

/** Binds a world to one session, from its first tick on: applies its ticks, and sends the world's frames. */
export class Replication {
  readonly replica: Replica;
  info: ConnectionInfo;
  readonly #world: World;
  readonly #core: Core;
  readonly #stream: MessageStream;
  readonly #projection: Projection;
  readonly #strayWrites: StrayWrites;
  #firstNewTick = 0;
  #isNew = true;
  #lastWrite = -Infinity;

  /** Posts Connected. */
  constructor(world: World, stream: MessageStream, admission: Admission, settings: Settings) {
    const core = (this.#core = world.core);
    const { identity } = admission;
    this.#world = world;
    this.#stream = stream;
    this.replica = new Replica(admission.schema, admission.layouts, settings);
    core.channels.adopt(admission.schema);
    core.projection = this.#projection = new Projection(core, this.replica);
    core.inbox.nowMs = () => stream.clocks.ownMs(core.clock.now());
    this.#strayWrites = new StrayWrites(core, this.#projection);
    core.connected.post(core.connection, { identity });
    this.info = world.add(core.connection, Connection, { identity, address: stream.link.url, reconnecting: false });
  }

  updateInfo(changes: Partial<ConnectionInfo>): void {
    this.info = this.#world.add(this.#core.connection, Connection, { ...this.info, ...changes });
  }

  /** Closes the stream, and leaves the world as it was, if the tick is malformed or over a limit. */
  apply({ kind, body }: Message, merges: boolean): void {
    let fault: Disconnection | undefined;
    try {
      if (kind === Kind.Tick) this.#applyTick(body, merges);
      else fault = malformedTick;
    } catch (error) {
      // A RangeError means that the engine is out of stack, or refuses an allocation.
      if (error instanceof MalformedError) fault = malformedTick;
      else if (error instanceof ConnectionError) fault = error;
      else if (error instanceof RangeError) fault = worldTooLarge();
      else this.#fail(error);
    }
    if (fault) this.#stream.close(fault.reason, fault.message);
  }

  takeArrivals(): ArrivedTicks {
    const arrivals = { first: this.#firstNewTick, newest: this.replica.tick, isNewConnection: this.#isNew };
    this.#firstNewTick = 0;
    this.#isNew = false;
    return arrivals;
  }

  /** Sends what game code has done, and returns false if that is nothing. `lastFrame` is when the last frame ended. */
  send(lastFrame: number, endsFrame: boolean): boolean {
    const { outbox, requests, clock } = this.#core;
    if (this.replica.heldRows.count !== 0) placeHeldChildren(this.#world);
    if (endsFrame) this.#strayWrites.find();
    if (outbox.isIdle) return false;
    outbox.collect();
    const { frame } = outbox;
    if (frame.isEmpty) return false;
    outbox.frame = new PeerFrame();

    const now = clock.now();
    for (const request of frame.requests) {
      const deadline = Math.max(requests.deadlineOf(request.id) ?? now, now);
      request.timeoutMs = Math.max(Math.ceil(deadline - now - 1e-6), 0);
      request.deadlineMs = this.#stream.clocks.remoteMs(deadline);
    }
    if (frame.writes.length !== 0) {
      frame.pauseMs = lastFrame > this.#lastWrite ? Math.floor(Math.min(lastFrame - this.#lastWrite, 1000) + 1e-6) : 0;
      this.#lastWrite = now;
    }
    const bytes = serialise(wire.PeerFrame, frame as Init<wire.PeerFrame>);
    this.replica.heldRows.remember(frame.writes, bytes.length);
    this.#stream.send(Kind.PeerFrame, bytes);
    return true;
  }

  /** Removes every replicated entity. */
  end(): void {
    this.#projection.removeAll();
    this.#core.projection = undefined;
    this.#world.remove(this.#core.connection, Connection);
  }

  #applyTick(body: Uint8Array, merges: boolean): void {
    const core = this.#core;
    const lastTick = this.replica.tick;
    const changes = this.replica.apply(body);
    if (this.#firstNewTick === 0 && changes.tick > lastTick) this.#firstNewTick = changes.tick;
    this.#projection.apply(changes, merges);
    const { identity, synchronized } = changes.message;
    if (identity.length !== 0) this.updateInfo({ identity: decodeIdentity(identity.at(-1)!) });
    if (synchronized && core.synchronized.length === 0) core.synchronized.post(core.connection, true);
    this.replica.finish(changes);
  }

  /** Game code has thrown, as from a teleport rule or through a value that it has frozen. The replica is unusable. */
  #fail(error: unknown): never {
    this.#stream.close('ClientLeft', 'the client failed while applying a tick');
    throw error;
  }
}

/** Ends a connection or an attempt in the world, and posts Disconnected. */
export function postDisconnection(core: Core, end: Disconnection): void {
  core.outbox = new Outbox(core);
  core.inbox = new IncomingRequests(core);
  core.requests.disconnectAll(end.message);
  core.disconnected.post(core.connection, end);
}
