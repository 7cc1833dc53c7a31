import { ConnectionError, type Disconnection } from '../errors.js';
import { ClockEstimator } from '../latency/server_clock.js';
import type { Destination } from '../network/destination.js';
import { noBytes } from '../protobuf/bytes.js';
import { Attempt, type Greeting, type SessionHost } from '../session/attempt.js';
import { clientLeft, Connection } from '../session/connection.js';
import type { Moment } from '../session/deadline.js';
import { Kind } from '../session/framing.js';
import type { MessageStream } from '../session/message_stream.js';
import { RoomClient, type Route } from '../session/rooms.js';
import { Outbox } from '../world/outbox.js';
import type { World } from '../world/world.js';
import { ArrivalWatch } from './arrival_watch.js';
import type { Settings } from './options.js';
import { Poller } from './poller.js';
import { postDisconnection, Replication } from './replication.js';

/** How often a worker shows that its game is stepping, which heartbeats do not prove. */
const pulsePeriodMs = 200;
/** A well-behaved server may have read this much more than its receipts acknowledge. */
const maxUnreceiptedBytes = 16 << 20;
/** After so long without a frame, ticks are applied as they arrive. */
const stalledAfterMs = 1000;
/** A game that is stepping may fall this much further behind. */
const maxBacklogBytes = 16 << 20;
/** Once a frame holds this much, later ticks wait for the next. */
const maxFrameBytes = 128 << 20;

/** A call of connect() whose world has not arrived. */
interface Waiter {
  readonly watch: ArrivalWatch;
  resolve(): void;
  reject(error: ConnectionError): void;
}

/** Moves data between a world and its connections, in frames and between them. */
export class Driver {
  connection: Connection | undefined;
  /** Set from the first tick on. */
  replication: Replication | undefined;
  lastTick = 0;
  /** How the last connection ended, and whether the game had seen Connected. */
  outcome: (Disconnection & { readonly wasConnected: boolean }) | undefined;
  /** Disconnected has been posted, but no frame has shown it yet. */
  isEndUnseen = false;
  /** The client is joining a new session by itself, after SessionLost. */
  isRejoining = false;
  /** While the client is leaving: how many of this frame's requests were made before disconnect(). */
  requestsBeforeLeaving: number | undefined;
  /** The connection to open once the current one has closed. */
  next: { destination: Destination; greeting: Greeting; waiter: Waiter } | undefined;
  onJoin: () => void = () => {};
  /** connect() has resolved, and no frame has shown the whole world yet. */
  isWorldUnseen = false;
  readonly serverClock = new ClockEstimator();
  readonly rooms: RoomClient;
  readonly poller: Poller;
  readonly #world: World;
  readonly #settings: Settings;
  readonly #host: SessionHost;
  #waiter: Waiter | undefined;
  #lastFrame = -Infinity;
  #lastReceive = -Infinity;
  #nextPulse = -Infinity;

  constructor(world: World, settings: Settings, route: () => Route) {
    const { clock, timeoutMs, reconnectForMs } = settings;
    this.#world = world;
    this.#settings = settings;
    this.#host = {
      clock,
      timeoutMs,
      reconnectForMs,
      maxMessageBytes: Math.min(settings.maxMessageBytes, settings.maxWorldBytes),
      ownSchema: () => world.core.channels.schema,
      wake: () => this.poller.wake(),
    };
    this.rooms = new RoomClient(this.#host, route);
    const isOpen = (stream?: MessageStream): boolean => stream !== undefined && !stream.isBroken;
    const isNeeded = (): boolean =>
      isOpen(this.connection?.stream) || isOpen(this.connection?.nextStream) || this.rooms.isBusy;
    this.poller = new Poller(clock, (moment) => this.#poll(moment), isNeeded);
  }

  get isWorker(): boolean {
    const identity = this.replication?.info.identity ?? this.connection?.admission?.identity;
    return identity?.attributes.includes('worker') ?? false;
  }

  /** Opens the connection now, or when the client has left its current one. */
  connect(destination: Destination, greeting: Greeting): Promise<void> {
    const promise = new Promise<void>((resolve, reject) => {
      this.#cancelNext();
      this.next = { destination, greeting, waiter: { watch: new ArrivalWatch(), resolve, reject } };
    });
    // A game may watch for Disconnected instead.
    promise.catch(() => {});
    if (this.requestsBeforeLeaving === undefined) this.#openNext();
    return promise;
  }

  /** Disconnects now, or at the end of the running frame. */
  leave(): void {
    const { outbox, phase } = this.#world.core;
    if (phase !== 'frame') outbox.refuseInsideGroup();
    this.#cancelNext();
    this.requestsBeforeLeaving ??= outbox.frame.requests.length;
    if (phase !== 'frame') this.#transmitAlone(false);
  }

  /** The first stage of a frame. */
  receive(): void {
    const { poller } = this;
    const moment = poller.takeMoment();
    this.#lastReceive = moment.now;
    poller.hold();
    try {
      // Changes made between frames go first, before new ticks can change the authority that they were made with.
      this.#transmit(false, moment.now);
      this.connection?.update(moment);
      this.#receiveTicks(false);
    } finally {
      poller.release();
    }
    this.#world.core.requests.expire(moment.now);
    this.isEndUnseen = false;
    if (this.replication?.replica.isSynchronized) this.isWorldUnseen = false;
  }

  /** The last stage of a frame, before the clean-up. */
  send(): void {
    this.#transmitAlone(true);
    this.#lastFrame = this.#settings.clock.now();
  }

  #transmitAlone(endsFrame: boolean): void {
    this.poller.hold();
    try {
      this.#transmit(endsFrame, this.#settings.clock.now());
    } finally {
      this.poller.release();
    }
  }

  #cancelNext(): void {
    this.next?.waiter.reject(new ConnectionError(clientLeft.reason, clientLeft.message));
    this.next = undefined;
  }

  #openNext(): void {
    if (!this.next) return;
    const { destination, greeting, waiter } = this.next;
    const old = this.connection;
    this.connection = undefined;
    old?.close();
    this.#waiter?.reject(new ConnectionError(clientLeft.reason, clientLeft.message));
    this.next = undefined;
    this.isRejoining = false;
    this.#waiter = waiter;
    this.isWorldUnseen = false;
    this.#lastReceive = this.#settings.clock.now();
    this.connection = new Connection(this.#host, new Attempt(this.#host, destination, greeting), greeting);
    this.poller.wake();
  }

  #poll(moment: Moment): void {
    const { connection } = this;
    if (this.rooms.isBusy) this.rooms.update(moment);
    if (!connection) return;
    connection.update(moment);
    if (this.#waiter) this.#settleWaiter();
    if (connection.stream.link.input.size > this.#settings.maxUnreadBytes || connection.nextStream)
      this.#limitBacklog(moment.now);
  }

  get #isBetweenFrames(): boolean {
    const { phase, outbox } = this.#world.core;
    return phase === 'idle' && outbox.groups.open === 0;
  }

  #settleWaiter(): void {
    const { connection } = this;
    if (!this.#waiter || !connection) return;
    const news = connection.admission ? this.#waiter.watch.look(connection.stream) : connection.stream.end && 'ending';
    if (news === 'synchronized') this.#resolveWaiter();
    if (news !== 'ending' || !this.#isBetweenFrames) return;
    if (!this.isEndUnseen) return this.#receiveTicks(false);
    // The game has yet to see the end of the connection before this one, so this one's ticks cannot be applied.
    const end = connection.stream.skipToEnd();
    this.#waiter.reject(
      new ConnectionError(end.reason, `cannot connect to ${connection.stream.link.url}: ${end.message}`),
    );
    this.#waiter = undefined;
  }

  #resolveWaiter(): void {
    this.#waiter?.resolve();
    this.#waiter = undefined;
    this.isWorldUnseen = true;
  }

  /** A WebSocket cannot stop reading, so input that the game leaves unread is applied here, and merged. */
  #limitBacklog(now: number): void {
    const { connection } = this;
    if (!connection?.admission) return;
    const { stream, nextStream } = connection;
    const { maxUnreadBytes, maxQueuedBytes, maxMessageBytes } = this.#settings;
    const { core } = this.#world;
    const isOver = (bytes: number, of = stream): boolean => of.link.input.size > maxUnreadBytes + bytes;
    // The ticks of a new session must wait for the frame that ends the old one.
    if (nextStream && isOver(maxBacklogBytes, nextStream)) nextStream.close(clientLeft.reason, clientLeft.message);
    if (!isOver(now - this.#lastReceive > stalledAfterMs ? 0 : maxBacklogBytes)) return;
    if (this.isEndUnseen || !this.#isBetweenFrames) {
      if (isOver(Math.max(maxBacklogBytes, maxMessageBytes)))
        stream.close('LimitExceeded', 'the game has stopped running frames');
      return;
    }
    for (const observer of core.observers) observer.suspend();
    this.#transmit(false, now);
    do {
      core.frameBytes = 0;
      this.#receiveTicks(true);
      if (core.compact() > maxQueuedBytes && this.connection === connection) {
        stream.close('LimitExceeded', `over ${maxQueuedBytes} bytes of events and requests were waiting for a frame`);
        this.#receiveTicks(true);
      }
    } while (this.connection === connection && core.frameBytes >= this.#frameLimit);
    core.frameBytes = 0;
  }

  get #frameLimit(): number {
    return Math.min(maxFrameBytes, this.#settings.maxWorldBytes / 4);
  }

  #receiveTicks(merges: boolean): void {
    const { connection } = this;
    // A frame never mixes two connections, so if it has both Connected and Disconnected, they came in that order.
    if (!connection || this.isEndUnseen) return;
    const { stream, admission } = connection;
    const { core } = this.#world;
    for (let message; admission && (message = stream.receive());) {
      const replication = this.replication ?? this.#join(connection);
      replication.apply(message, merges);
      if (this.#waiter && replication.replica.isSynchronized) this.#resolveWaiter();
      if (core.frameBytes >= this.#frameLimit) break;
    }
    // A new session stays behind the old one, where its input is limited, until a frame takes it.
    if (stream.end && merges && connection.nextStream) return;
    if (stream.end) this.#handleEnd(connection, stream.end);
    else if (this.replication && this.replication.info.reconnecting !== stream.isSuspended)
      this.replication.updateInfo({ reconnecting: stream.isSuspended });
  }

  #join({ stream, admission }: Connection): Replication {
    this.replication = new Replication(this.#world, stream, admission!, this.#settings);
    this.serverClock.startConnection(admission!.ticksPerSecond);

    if (admission!.room) this.rooms.noteJoined(admission!.room.name);
    this.isRejoining = false;
    this.onJoin();
    return this.replication;
  }

  #transmit(endsFrame: boolean, now: number): void {
    const { connection, requestsBeforeLeaving } = this;
    const { core } = this.#world;
    this.requestsBeforeLeaving = undefined;
    if (!connection) {
      if (!core.outbox.frame.isEmpty) core.outbox = new Outbox(core);
      core.requests.disconnectAll('this client is not connected');
    } else if (requestsBeforeLeaving === undefined) {
      return this.#sendFrame(connection, endsFrame, now);
    } else {
      // Requests made after disconnect() fail with Disconnected, except those that go with their group's writes.
      const { frame } = core.outbox;
      frame.requests = frame.requests.filter(({ group }, index) => index < requestsBeforeLeaving || group !== 0);
      this.#sendFrame(connection, endsFrame, now);
      this.#handleEnd(connection, clientLeft);
    }
    this.#openNext();
  }

  #sendFrame({ stream, admission }: Connection, endsFrame: boolean, now: number): void {
    if (!admission) return;
    // A replica that has rejected a tick is partly updated.
    const hasSent = !stream.end && this.replication?.send(this.#lastFrame, endsFrame);
    const isStepping = now - this.#lastReceive <= stalledAfterMs || endsFrame;
    if (!hasSent && now >= this.#nextPulse && isStepping && this.isWorker) stream.send(Kind.Pulse, noBytes);
    if (hasSent || now >= this.#nextPulse) this.#nextPulse = now + pulsePeriodMs;
    if (!hasSent) return;
    // A server could acknowledge frames that it has not read, or withhold its receipts.
    const unacknowledged = this.replication?.replica.heldRows.unacknowledgedBytes ?? 0;
    const held = Math.max(unacknowledged, stream.sent.size - maxUnreceiptedBytes, stream.link.unsentBytes);
    if (held > this.#settings.maxUnacknowledgedBytes)
      stream.close('LimitExceeded', 'the server is not keeping up with what this client sends');
  }

  #handleEnd(connection: Connection, end: Disconnection): void {
    const wasConnected = this.replication !== undefined;
    this.isWorldUnseen = false;
    if (end.reason === 'ClientLeft') connection.close();
    this.connection = end.reason === 'ClientLeft' ? undefined : connection.takeSuccessor();
    this.isRejoining = this.connection !== undefined;
    const subject = `${wasConnected ? 'lost the connection to' : 'cannot connect to'} ${connection.stream.link.url}`;
    this.outcome = { reason: end.reason, message: `${subject}: ${end.message}`, wasConnected };
    if (!this.isRejoining) this.#waiter?.reject(new ConnectionError(end.reason, this.outcome.message));
    if (!this.isRejoining) this.#waiter = undefined;
    // The game never saw Connected for the lost session, so its end is not reported.
    if (this.isRejoining && !wasConnected) return;
    this.lastTick = this.replication?.replica.tick ?? this.lastTick;
    this.replication?.end();
    this.replication = undefined;
    postDisconnection(this.#world.core, end);
    this.isEndUnseen = true;
  }
}
