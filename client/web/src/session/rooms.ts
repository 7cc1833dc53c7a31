import { ConnectionError } from '../errors.js';
import type * as wire from '../generated/mayfly/wire.mayfly.js';
import type { Destination } from '../network/destination.js';
import { toText } from '../protobuf/bytes.js';
import type { Received } from '../replica/messages.js';
import { Attempt, type Greeting, type SessionHost } from './attempt.js';
import type { Moment } from './deadline.js';
import { decodeRoomInfo, encodeRoomRequest } from './room_messages.js';
import type { RoomInfo, RoomQuery, RoomRequest, Seat, WireRoomRequest } from './room_messages.js';

/** A reservation then survives two renewals that fail. */
const renewalsPerLifetime = 4;
const shortestRenewalPeriodMs = 100;
/** More than any fleet has. It bounds the memory that a host can make this client use. */
const maxListedRooms = 1_000_000;

type Reply = Received<wire.RoomReply>;

/** The host and the credentials, as they were when the game made the request. */
export interface Route {
  readonly destination: Destination;
  readonly greeting: Greeting;
}

/**
 * A client's requests to the room host at its URL. Each has its own link, so the client may be in a room or in none,
 * and need not step. Each rejects with a ConnectionError if the host refuses or cannot be reached.
 */
export interface Matchmaking {
  /** The public rooms that match, by name. */
  list(query?: RoomQuery): Promise<RoomInfo[]>;
  /** Creates a room, and takes no seat in it. With `create: 'IfNone'`, it first looks for one. */
  create(request?: RoomRequest): Promise<RoomInfo>;
  /** Reserves seats. The client renews the reservation until it joins that room, reserves again or releases it. */
  reserve(request?: RoomRequest): Promise<Seat>;
  /** Cancels the reservation, for its whole party. */
  release(): void;
}

interface Hold {
  readonly destination: Destination;
  readonly seat: Seat;
  readonly periodMs: number;
  renewAt: number;
}

function onlyRoomOf({ rooms }: Reply): RoomInfo {
  if (rooms.length !== 1) throw new ConnectionError('ProtocolError', "the host's reply names no room");
  return decodeRoomInfo(rooms[0]!);
}

export class RoomClient implements Matchmaking {
  readonly #host: SessionHost;
  readonly #route: () => Route;
  readonly #requests = new Map<Attempt, { resolve(reply: Reply): void; reject(error: Error): void }>();
  #hold: Hold | undefined;
  /** Counts reserve() and release(), so that only the latest reservation is held. */
  #generation = 0;

  constructor(host: SessionHost, route: () => Route) {
    this.#host = host;
    this.#route = route;
  }

  get isBusy(): boolean {
    return this.#requests.size !== 0 || this.#hold !== undefined;
  }

  async list({ type, where, within }: RoomQuery = {}): Promise<RoomInfo[]> {
    const route = this.#route();
    let request = encodeRoomRequest({ type, where, within }, 'LIST');
    for (const rooms: RoomInfo[] = []; rooms.length <= maxListedRooms;) {
      const reply = await this.#send(route, request);
      for (const room of reply.rooms) rooms.push(decodeRoomInfo(room));
      if (!reply.hasMore || reply.rooms.length === 0) return rooms;
      request = { ...request, after: reply.rooms.at(-1)!.name };
    }
    throw new ConnectionError('LimitExceeded', 'the list is too long');
  }

  async create(request: RoomRequest = {}): Promise<RoomInfo> {
    const create = request.create === 'IfNone' ? 'IfNone' : 'Always';
    return onlyRoomOf(await this.#send(this.#route(), encodeRoomRequest({ ...request, create }, 'CREATE')));
  }

  async reserve(request: RoomRequest = {}): Promise<Seat> {
    const route = this.#route();
    const encoded = encodeRoomRequest(request, 'RESERVE');
    if (this.#hold?.seat.ticket === request.ticket) this.#hold = undefined;
    this.release();
    const generation = this.#generation;
    const reply = await this.#send(route, encoded);
    const seat = { room: onlyRoomOf(reply), ticket: toText(reply.ticket) };
    const periodMs = Math.max(reply.lifetimeMs / renewalsPerLifetime, shortestRenewalPeriodMs);
    const hold = { destination: route.destination, seat, periodMs, renewAt: this.#host.clock.now() + periodMs };
    if (generation !== this.#generation) {
      if (this.#hold?.seat.ticket !== seat.ticket) this.#sendTicket(hold, 'RELEASE');
      throw new ConnectionError('ClientLeft', 'the reservation was released or replaced');
    }
    if (seat.ticket !== '') this.#hold = hold;
    this.#host.wake();
    return seat;
  }

  release(): void {
    const hold = this.#hold;
    this.#generation++;
    this.#hold = undefined;
    if (hold) this.#sendTicket(hold, 'RELEASE');
  }

  /** Stops renewing a reservation in this room. */
  noteJoined(room: string): void {
    if (this.#hold?.seat.room.name === room) this.#hold = undefined;
  }

  update(moment: Moment): void {
    const hold = this.#hold;
    if (hold && moment.now >= hold.renewAt) {
      hold.renewAt = moment.now + hold.periodMs;
      this.#sendTicket(hold, 'RENEW');
    }
    for (const [attempt, { resolve, reject }] of this.#requests) {
      attempt.update(moment);
      const { end, link } = attempt.stream;
      if (attempt.roomReply) resolve(attempt.roomReply);
      else if (end) reject(new ConnectionError(end.reason, `${link.url}: ${end.message}`));
      else continue;
      this.#requests.delete(attempt);
    }
  }

  #send({ destination, greeting }: Route, room: WireRoomRequest): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#requests.set(new Attempt(this.#host, destination, { ...greeting, room }), { resolve, reject });
      this.#host.wake();
    });
  }

  /** The ticket is proof enough, and the token may have expired meanwhile. */
  #sendTicket(hold: Hold, action: 'RENEW' | 'RELEASE'): void {
    const send = async (): Promise<Reply> => {
      const request = encodeRoomRequest({ name: hold.seat.room.name, ticket: hold.seat.ticket }, action);
      return this.#send({ destination: hold.destination, greeting: {} }, request);
    };
    send().catch((error: unknown) => {
      const mayPassLater = error instanceof ConnectionError && error.reason !== 'NoSuchRoom';
      if (!mayPassLater && this.#hold === hold) this.#hold = undefined;
    });
  }
}
