import { ConnectionError, messageOf, runThen, UsageError } from '../errors.js';
import { standardSchema } from '../generated/mayfly/standard.mayfly.js';
import type { ServerClock } from '../latency/server_clock.js';
import { Destination } from '../network/destination.js';
import { toBytes } from '../protobuf/bytes.js';
import { Schema } from '../schema/schema.js';
import type { Greeting } from '../session/attempt.js';
import type { Identity } from '../session/handshake.js';
import { encodeRoomRequest, type RoomInfo, type RoomRequest, type Seat } from '../session/room_messages.js';
import type { Matchmaking } from '../session/rooms.js';
import { Core } from '../world/core.js';
import { World, type Send } from '../world/world.js';
import { Driver } from './driver.js';
import { Loop } from './loop.js';
import { settingsOf, type ClientOptions, type Settings } from './options.js';
import { Runner } from './runner.js';
import { Schedule, type Frame, type Hook, type System } from './schedule.js';

export type ClientState = 'Disconnected' | 'Connecting' | 'Connected' | 'Reconnecting';

/** Leaves room for the rest of Hello. */
const maxJoinPayloadBytes = 60 * 1024;

function ownSchema(given: ClientOptions['schema'] = []): Schema {
  const schemas = [given].flat();
  if (!schemas.every((schema) => schema instanceof Schema))
    throw new UsageError('`schema` must be the `schema` of a generated file, or an array of them');
  try {
    return new Schema([standardSchema, ...schemas]);
  } catch (error) {
    throw new UsageError(`these schemas cannot be used together: ${messageOf(error)}`);
  }
}

/** A game client: a world that mirrors a server's, its systems, and the loop that runs them. */
export class Client {
  readonly world: World;
  readonly loop: Loop;
  readonly #settings: Settings;
  readonly #driver: Driver;
  readonly #schedule: Schedule;
  readonly #runner: Runner;
  #url: string;
  #joinPayload: string | Uint8Array;
  #token: string;
  #room: RoomRequest | undefined;
  #frame: Frame = { number: 0, dt: 0, time: 0, alpha: 1, inEngineLoop: false };
  #isClockStarted = false;
  #interruptions = 0;

  /** It does no I/O. */
  constructor(options: ClientOptions = {}) {
    const settings = (this.#settings = settingsOf(options));
    const { url = 'ws://127.0.0.1:7777', joinPayload = '', token = '', room, schema } = options;
    [this.#url, this.#joinPayload, this.#token, this.#room] = [url, joinPayload, token, room];
    this.world = new World(new Core(ownSchema(schema), schema === undefined, settings.clock, settings.logger));
    this.loop = new Loop(options.loop);
    this.#schedule = new Schedule(this.world);
    this.#driver = new Driver(this.world, settings, () => this.#route(this.#url, this.#joinPayload, undefined));
    this.#driver.onNews = () => (this.loop.isFrameForced = true);
    // A ticket is used up, so connecting again asks for the room by its name.
    this.#driver.onJoin = () => (this.#room &&= { ...this.#room, ticket: undefined });
    this.#runner = new Runner(this, this.#driver, settings.clock);
  }

  /** It changes to Connected and Reconnecting in a frame, together with the world. */
  get state(): ClientState {
    const { replication, connection } = this.#driver;
    if (replication) return replication.info.reconnecting ? 'Reconnecting' : 'Connected';
    return connection ? 'Connecting' : 'Disconnected';
  }

  /** Whether everything that the client could see on joining is in the world. */
  get synchronized(): boolean {
    return this.#driver.replication?.replica.isSynchronized ?? false;
  }

  /** Undefined until the server has accepted the client. */
  get identity(): Identity | undefined {
    return this.#driver.replication?.info.identity ?? this.#driver.connection?.admission?.identity;
  }

  /** The room as it was when this client joined it. */
  get room(): RoomInfo | undefined {
    return this.#driver.connection?.admission?.room;
  }

  get rooms(): Matchmaking {
    return this.#driver.rooms;
  }

  /** The last tick that has been applied. */
  get serverTick(): number {
    return this.#driver.replication?.replica.tick ?? this.#driver.lastTick;
  }

  /** The first use starts the clock, which then costs four small messages a second in each direction. */
  get serverClock(): ServerClock {
    const { serverClock } = this.#driver;
    if (!this.#isClockStarted) serverClock.beginFrame(0, { first: 0, newest: this.serverTick, isNewConnection: true });
    this.#isClockStarted = true;
    return serverClock;
  }

  /** In running order. */
  get systems(): readonly System[] {
    return this.#schedule.systems;
  }

  /**
   * Connects. The promise resolves when the whole world has arrived, so that the next step shows it. Otherwise it
   * rejects with a ConnectionError, and a frame has Disconnected; a game that watches for that need not await it.
   * A bad URL, payload or token throws UsageError.
   */
  connect(url = this.#url, joinPayload = this.#joinPayload): Promise<void> {
    const driver = this.#driver;
    // A game that reconnects on Disconnected cannot know that the client is already rejoining.
    if (this.state !== 'Disconnected' && driver.requestsBeforeLeaving === undefined && !driver.isRejoining) {
      if (!driver.connection?.stream.end) throw new UsageError('this client is connected: call disconnect() first');
      this.disconnect();
    }
    const { destination, greeting } = this.#route(url, joinPayload, this.#room);
    [this.#url, this.#joinPayload] = [url, joinPayload];
    return driver.connect(destination, greeting);
  }

  /** Leaves the current room, if any, and connects to another as `connect()` does. */
  join(room: RoomRequest | Seat, url = this.#url): Promise<void> {
    const request = 'room' in room ? { name: room.room.name, code: room.room.code, ticket: room.ticket } : room;
    // The client leaves its room only once it is known that it can ask for the next.
    this.#route(url, this.#joinPayload, request);
    this.disconnect();
    this.#room = request;
    return this.connect(url);
  }

  /** Replaces the token for sessions that start from now on. Resuming a session needs none. */
  setToken(token: string): void {
    const { next, connection } = this.#driver;
    (next ?? connection)?.destination.checkToken(token);
    this.#token = token;
    const owner = next ?? connection;
    if (owner) owner.greeting = { ...owner.greeting, token: toBytes(token) };
  }

  /** Sends what is pending and disconnects: at once, or at the end of this frame. The next frame has Disconnected. */
  disconnect(): void {
    if (this.state !== 'Disconnected') this.#driver.leave();
  }

  /** Hands over all of this client's authority, and then disconnects. Keep stepping until the state is Disconnected. */
  drain(): void {
    if (this.#driver.replication) this.world.core.outbox.frame.drain = true;
    else this.disconnect();
  }

  /** A function is a system with only `update`. Returns the system, for `removeSystem()` and `enabled`. */
  addSystem(update: Hook): System;
  addSystem<S extends System>(system: S): S & System;
  addSystem(given: System | Hook): System {
    const system = typeof given === 'function' ? { update: given } : given;
    this.#schedule.add(system);
    return system;
  }

  removeSystem(system: System): void {
    this.#schedule.remove(system);
  }

  /** Runs the frames that are due, which may be none, and then draws. */
  step(): void {
    this.#requireIdle();
    const driver = this.#driver;
    // The world that connect() has announced may be behind the frame that ends an earlier connection.
    if (this.loop.isFrameForced && driver.isEndUnseen && !this.loop.paused) this.#runFrame(0);
    const { frames, dtMs, elapsedMs, alpha } = this.loop.advance(this.#settings.clock.now());
    for (let frame = 0; frame < frames && !this.loop.paused; frame++) this.#runFrame(dtMs / 1000);
    if (frames === 0) driver.poller.wake();

    const { core } = this.world;
    driver.serverClock.draw(alpha);
    this.#schedule.beginPass('draw');
    core.phase = 'draw';
    try {
      this.#schedule.run(['predraw', 'draw'], { ...this.#frame, dt: elapsedMs / 1000, alpha, inEngineLoop: false });
    } finally {
      core.phase = 'idle';
    }
  }

  /**
   * For an engine that owns the loop: receives, and attaches the reactive components until `endFrame()`. It runs only
   * the systems with `runsInEngineLoop`. `dt` is in seconds, and by default is measured.
   */
  beginFrame(dt?: number): Frame {
    this.#requireIdle();
    if (dt !== undefined && !(dt >= 0 && dt < Infinity)) throw new UsageError("a frame's dt must be 0 or more");
    const measured = this.loop.measureEngineFrame(this.#settings.clock.now()) / 1000;
    this.loop.isFrameForced = false;
    try {
      this.#openFrame(dt ?? measured, true);
      this.#schedule.run(['preupdate', 'update'], this.#frame);
    } catch (error) {
      runThen(
        () => {
          throw error;
        },
        () => this.#closeFrame(),
      );
    }
    return this.#frame;
  }

  /** Sends, and removes the reactive components. */
  endFrame(): void {
    if (this.world.core.phase !== 'frame' || !this.#frame.inEngineLoop)
      throw new UsageError('endFrame() needs a beginFrame() before it');
    runThen(
      () => this.#schedule.run(['postupdate'], this.#frame),
      () => this.#closeFrame(),
    );
  }

  /**
   * Connects if necessary, and steps until the connection ends: on each animation frame in a page, and from a timer
   * elsewhere. It resolves if this client left or the server shut down. Otherwise it rejects with a ConnectionError, or
   * with what a system has thrown.
   */
  run(): Promise<void> {
    return this.#runner.run(undefined, true);
  }

  /** Like `run()`, but resolves as soon as `isDone` is true after a step. It rejects if the connection ends first. */
  runUntil(isDone: () => boolean): Promise<void> {
    return this.#runner.run(isDone, true);
  }

  /** Like `world.ask()`, for a program with no loop of its own: it steps until the response has come. */
  readonly ask = (async (...parameters: Parameters<Send<'promise'>>) => {
    let isDone = false;
    const response = this.world.ask(...parameters).finally(() => (isDone = true));
    while (!isDone) {
      await Promise.race([response, this.#runner.run(() => isDone, false)]).catch((error: unknown) => {
        if (!(error instanceof ConnectionError)) throw error;
      });
    }
    return response;
  }) as Send<'promise'>;

  #route(
    url: string,
    joinPayload: string | Uint8Array,
    room: RoomRequest | undefined,
  ): { destination: Destination; greeting: Greeting } {
    const destination = new Destination(url, this.#settings.network, this.#settings.allowInsecure);
    destination.checkToken(this.#token);
    const payload = toBytes(joinPayload);
    if (payload.length > maxJoinPayloadBytes) throw new UsageError('a join payload may have at most 60 KiB');
    return {
      destination,
      greeting: { joinPayload: payload, token: toBytes(this.#token), room: room && encodeRoomRequest(room, 'JOIN') },
    };
  }

  #requireIdle(): void {
    if (this.world.core.phase !== 'idle')
      throw new UsageError('a frame or a drawing is already running: let it end first');
    if (this.world.core.outbox.groups.open !== 0) throw new UsageError('do not run a frame inside world.atomically()');
  }

  #runFrame(dt: number): void {
    runThen(
      () => {
        this.#openFrame(dt, false);
        this.#schedule.run(['preupdate', 'update', 'postupdate'], this.#frame);
      },
      () => this.#closeFrame(),
    );
  }

  #openFrame(dt: number, inEngineLoop: boolean): void {
    const { core } = this.world;
    const driver = this.#driver;
    const { serverClock } = driver;
    this.#frame = { ...this.#frame, dt, inEngineLoop };
    core.phase = 'frame';
    runThen(
      () => driver.receive(),
      () => core.publish(),
    );
    const arrivals = driver.replication?.takeArrivals() ?? {
      first: 0,
      newest: driver.lastTick,
      isNewConnection: false,
    };
    if (this.#isClockStarted) {
      const roundTripMs = driver.replication && driver.connection?.stream.measureRoundTrip(core.clock.now());
      if (roundTripMs !== undefined) serverClock.addRoundTrip(roundTripMs / 1000);
      serverClock.mustResynchronize ||= this.#interruptions !== this.loop.interruptions;
      serverClock.beginFrame(dt, arrivals);
      // An engine's loop has no drawing to set the view.
      if (inEngineLoop) serverClock.draw(1);
    }
    this.#interruptions = this.loop.interruptions;
    this.#schedule.beginPass(inEngineLoop ? 'engine' : 'frame');
  }

  #closeFrame(): void {
    const { core } = this.world;
    const { number, time, dt } = this.#frame;
    this.#frame = { ...this.#frame, number: number + 1, time: time + dt };
    runThen(
      () => this.#driver.send(),
      () => {
        core.clean();
        core.phase = 'idle';
      },
    );
  }
}
