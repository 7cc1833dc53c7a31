import type { DisconnectReason } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import type { Destination } from '../network/destination.js';
import { toBytes } from '../protobuf/bytes.js';
import { parse } from '../replica/messages.js';
import { Attempt, type Greeting, type SessionHost } from './attempt.js';
import type { Moment } from './deadline.js';
import type { Message } from './framing.js';
import type { Admission } from './handshake.js';
import { hmacSha256 } from './hmac.js';
import type { MessageStream } from './message_stream.js';

export const clientLeft = { reason: 'ClientLeft', message: 'the client left' } as const;

/** After these, another attempt could succeed. */
const transientReasons: readonly DisconnectReason[] = [
  'LinkLost',
  'ConnectFailed',
  'TimedOut',
  'ServerFull',
  'Overloaded',
  'Unavailable',
];

/** Exponential back-off. Clients that lost one server at once must not all come back at once, so each has a seed. */
class BackOff {
  dueAt = -Infinity;
  #failures = 0;
  #random: number;

  constructor(seed: number) {
    this.#random = seed % 0x7fffffff || 1;
  }

  /** Short at first, since a network that has just changed drops packets silently. */
  get attemptTimeoutMs(): number {
    return 2000 << Math.min(this.#failures, 3);
  }

  noteFailure(now: number): void {
    const half = (125 << Math.min(this.#failures++, 4)) / 2;
    this.#random = (this.#random * 48271) % 0x7fffffff;
    this.dueAt = now + half + (half * (this.#random % 100)) / 100;
  }

  /** A link that fails again at once is not retried in a tight loop. */
  noteSuccess(now: number): void {
    this.#failures = 0;
    this.dueAt = now + 100;
  }
}

/** One session with a server: its handshake, and the attempts to resume it. It never touches the replica. */
export class Connection {
  readonly #host: SessionHost;
  readonly #current: Attempt;
  /** If it has an admission, the server lost the old session and started a new one. */
  #resume: Attempt | undefined;
  #resumeCount = 0;
  #backOff = new BackOff(0);

  /** `greeting` is for the attempts to resume. */
  constructor(
    host: SessionHost,
    first: Attempt,
    public greeting: Greeting,
  ) {
    this.#host = host;
    this.#current = first;
  }

  get stream(): MessageStream {
    return this.#current.stream;
  }

  get destination(): Destination {
    return this.#current.destination;
  }

  /** Set once the handshake is complete. From then on the caller reads the stream's messages. */
  get admission(): Admission | undefined {
    return this.#current.admission;
  }

  /** The stream of the session that the server has started in place of this one. */
  get nextStream(): MessageStream | undefined {
    return this.#resume?.admission && this.#resume.stream;
  }

  update(moment: Moment): void {
    this.#current.update(moment);
    if (!this.admission) return;
    if (this.#resume?.admission) this.#resume.update(moment);
    else if (this.stream.isSuspended) this.#reconnect(this.admission, moment);
    else this.#dropResume();
  }

  close(): void {
    this.stream.close(clientLeft.reason, clientLeft.message);
    this.#resume?.stream.close(clientLeft.reason, clientLeft.message);
  }

  /** Closes a connection that has ended. Returns the new session, if the server started one instead of resuming. */
  takeSuccessor(): Connection | undefined {
    let next = this.stream.end?.reason === 'SessionLost' && this.nextStream ? this.#resume : undefined;
    if (next) this.#resume = undefined;
    this.close();
    // The owner closes a new session that the game has left waiting for too long.
    if (next?.stream.end?.reason === 'ClientLeft') {
      const room = next.greeting.room && { ...next.greeting.room, ticket: undefined };
      next = new Attempt(this.#host, next.destination, { ...this.greeting, room, rejoins: true });
    }
    return next && new Connection(this.#host, next, this.greeting);
  }

  #dropResume(): void {
    this.#resume?.stream.link.close('abort');
    this.#resume = undefined;
  }

  #reconnect(admission: Admission, moment: Moment): void {
    const attempt = this.#resume;
    if (!attempt) return moment.now >= this.#backOff.dueAt ? this.#startResume(admission) : undefined;
    const resumed = attempt.update(moment);
    if (resumed) return this.#handleResumed(attempt, resumed, moment.now);
    if (attempt.admission)
      return this.stream.giveUp({ reason: 'SessionLost', message: "the server no longer had this client's session" });
    const { end } = attempt.stream;
    if (!end) return;
    this.stream.lastFailure = end.message;
    if (transientReasons.includes(end.reason)) this.#backOff.noteFailure(moment.now);
    else this.stream.giveUp(end);
    this.#resume = undefined;
  }

  #startResume({ client, resumeKey, room }: Admission): void {
    const seed = Number(BigInt.asUintN(32, BigInt(client)));
    if (this.#resumeCount === 0) this.#backOff = new BackOff(seed);
    const attempt = ++this.#resumeCount;
    const proof = hmacSha256(resumeKey, toBytes(String(attempt)));
    const asked = this.greeting.room;
    const receivedBytes = this.stream.arrivedBytes();
    const greeting: Greeting = {
      ...this.greeting,
      room: room ? { name: toBytes(room.name), code: toBytes(room.code), spectate: asked?.spectate } : asked,
      resume: { client, attempt, proof, receivedBytes },
      // A session without a tick may never have been admitted, so an older login may still be there to replace.
      rejoins: this.#current.greeting.rejoins || receivedBytes !== 0,
    };
    let { destination } = this;
    // Another server of the world refuses the client for as long as the first still has its session.
    const { otherUrls } = this.stream;
    const other = attempt % 2 === 0 && otherUrls[(seed + attempt / 2) % otherUrls.length];
    try {
      if (other) destination = destination.redirected(other);
    } catch {
      // This client may not go there, so it tries its own server again.
    }
    this.#resume = new Attempt(this.#host, destination, greeting, this.#backOff.attemptTimeoutMs);
  }

  #handleResumed(attempt: Attempt, { body }: Message, now: number): void {
    const receipt = parse(wire.Receipt, body);
    if (receipt && this.stream.resume(attempt.stream, Number(receipt.receivedBytes))) {
      this.#backOff.noteSuccess(now);
      this.#resume = undefined;
    } else {
      this.stream.giveUp({ reason: 'ProtocolError', message: 'the server resumed from where this client never was' });
      this.#dropResume();
    }
  }
}
