import { ConnectionError, messageOf, UsageError } from '../errors.js';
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
import { Frames } from './frames.js';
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
    throw new UsageError("`schema` must be a generated file's `schema`, or an array");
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
  readonly #frames: Frames;
  readonly #runner: Runner;
  #url: string;
  #joinPayload: string | Uint8Array;
  #token: string;
  #room: RoomRequest | undefined;

  /** It does no I/O. */
  constructor(options: ClientOptions = {}) {
    const settings = (this.#settings = settingsOf(options));
    const { url = 'ws://127.0.0.1:7777', joinPayload = '', token = '', room, schema } = options;
    [this.#url, this.#joinPayload, this.#token, this.#room] = [url, joinPayload, token, room];
    this.world = new World(new Core(ownSchema(schema), schema === undefined, settings.clock, settings.logger));
    this.loop = new Loop(options.loop);
    this.#schedule = new Schedule(this.world);
    this.#driver = new Driver(this.world, settings, () => this.#route(this.#url, this.#joinPayload, undefined));
    // A ticket is used up, so connecting again asks for the room by its name.
    this.#driver.onJoin = () => (this.#room &&= { ...this.#room, ticket: undefined });
    this.#frames = new Frames(this.world.core, this.#driver, this.#schedule, this.loop);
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
    return this.#frames.startClock(this.serverTick);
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
    this.#frames.step();
  }

  /**
   * For an engine that owns the loop: receives, and attaches the reactive components until `endFrame()`. It runs only
   * the systems with `runsInEngineLoop`. `dt` is in seconds, and by default is measured.
   */
  beginFrame(dt?: number): Frame {
    return this.#frames.beginEngineFrame(dt);
  }

  /** Sends, and removes the reactive components. */
  endFrame(): void {
    this.#frames.endEngineFrame();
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

  /** Like `world.ask()`, but it steps until the response has come, unless an engine runs the frames. */
  readonly ask = (async (...parameters: Parameters<Send<'promise'>>) => {
    let isDone = false;
    const response = this.world.ask(...parameters).finally(() => (isDone = true));
    while (!isDone && !this.#frames.isInEngineLoop) {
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
}
