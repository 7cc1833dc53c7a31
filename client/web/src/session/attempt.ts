import { ConnectionError } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import type { Destination } from '../network/destination.js';
import { noBytes, toText } from '../protobuf/bytes.js';
import { parse, serialise, type Received } from '../replica/messages.js';
import type { Schema } from '../schema/schema.js';
import type { Init } from '../schema/types.js';
import { BufferedLink, type Host } from './buffered_link.js';
import { Deadline, type Moment } from './deadline.js';
import { Kind, type Message } from './framing.js';
import { protocolVersion, readWelcome, type Admission } from './handshake.js';
import { MessageStream } from './message_stream.js';
import type { WireRoomRequest } from './room_messages.js';

/** A firewall may drop packets silently. */
const fallbackDelayMs = 1500;
/** A lost session may be followed by the room's new host. More would be a loop. */
const maxRedirects = 4;

export interface SessionHost extends Host {
  readonly timeoutMs: number;
  readonly reconnectForMs: number;
  readonly maxMessageBytes: number;
  /** The schema that the server's must be compatible with. */
  ownSchema(): Schema;
}

/** The parts of a Hello that differ between attempts. */
export type Greeting = Pick<Init<wire.Hello>, 'joinPayload' | 'token' | 'resume' | 'rejoins'> & {
  readonly room?: WireRoomRequest | undefined;
};

/** One handshake, with its fallbacks to other URLs and its redirects. */
export class Attempt {
  stream!: MessageStream;
  admission: Admission | undefined;
  /** The answer to a room request that is not a join. */
  roomReply: Received<wire.RoomReply> | undefined;
  readonly #host: SessionHost;
  readonly #deadline = new Deadline();
  readonly #fallback = new Deadline();
  #urlIndex = 0;
  #redirects = 0;

  constructor(
    host: SessionHost,
    public destination: Destination,
    public greeting: Greeting,
    public timeoutMs = host.timeoutMs,
  ) {
    this.#host = host;
    this.#sendHello(0);
  }

  /** Advances the handshake. Returns a Resumed message, which the caller handles. */
  update(moment: Moment): Message | undefined {
    this.stream.keepAlive(moment);
    const answer = this.admission || this.roomReply ? undefined : this.#awaitAnswer(moment);
    if (!answer || (answer.kind === Kind.Resumed && this.greeting.resume)) return answer;
    try {
      this.#handleAnswer(answer);
    } catch (error) {
      if (!(error instanceof ConnectionError)) throw error;
      this.stream.close(error.reason, error.message);
    }
    return undefined;
  }

  #sendHello(urlIndex: number): void {
    const host = this.#host;
    const { network, urls } = this.destination;
    const link = new BufferedLink(network, urls[(this.#urlIndex = urlIndex)]!, host, host.timeoutMs);
    this.stream = new MessageStream(link, host.clock, host.timeoutMs);
    this.stream.timesOutSilently = this.greeting.resume !== undefined;
    this.#deadline.set(host.clock.now() + this.timeoutMs);
    this.#fallback.set(host.clock.now() + Math.min(fallbackDelayMs, this.timeoutMs));
    const hello = {
      ...this.greeting,
      protocolVersion,
      oldestProtocolVersion: protocolVersion,
      timeoutMs: Math.floor(host.timeoutMs),
      canResume: host.reconnectForMs > 0,
    };
    this.stream.send(Kind.Hello, serialise(wire.Hello, hello));
  }

  #awaitAnswer(moment: Moment): Message | undefined {
    const { stream } = this;
    const message = stream.receive();
    // Only a link that was never established is given up, so the server cannot have received the Hello.
    const hasFailed = !stream.link.isEstablished && (stream.end !== undefined || this.#fallback.hasPassed(moment));
    if (hasFailed && this.#urlIndex + 1 < this.destination.urls.length) {
      stream.link.close('abort');
      this.#sendHello(this.#urlIndex + 1);
      this.stream.lastFailure = `${stream.link.url}: ${stream.end?.message ?? 'no answer'}`;
      return undefined;
    }
    if (!message && this.#deadline.hasPassed(moment)) stream.close('TimedOut', 'the handshake took too long');
    return message;
  }

  #handleAnswer(answer: Message): void {
    const { room } = this.greeting;
    const joins = !room?.action;
    const reply = room && answer.kind === Kind.RoomReply ? parse(wire.RoomReply, answer.body.slice()) : undefined;
    if (reply && joins) return this.#followRedirect(reply);
    if (reply) {
      this.roomReply = reply;
      return this.stream.link.close();
    }
    if (!joins) throw new ConnectionError('ProtocolError', "the host's reply is malformed");

    const admission = readWelcome(answer, this.#host.ownSchema());
    const { stream } = this;
    stream.maxMessageBytes = this.#host.maxMessageBytes;
    stream.startSession(admission.timeoutMs);
    stream.send(Kind.Ready, noBytes);
    if (admission.resumeKey.length !== 0) stream.graceMs = this.#host.reconnectForMs;
    this.admission = admission;
  }

  #followRedirect({ url, rooms: [room], ticket }: Received<wire.RoomReply>): void {
    if (url.length !== 0) this.destination = this.destination.redirected(toText(url));
    if (++this.#redirects > maxRedirects) throw new ConnectionError('ConnectFailed', 'the hosts keep redirecting');
    const asked = this.greeting.room;
    const request = room ? { name: room.name, code: room.code, spectate: asked?.spectate, ticket } : asked;
    this.greeting = { ...this.greeting, resume: undefined, room: request };
    this.timeoutMs = this.#host.timeoutMs;
    this.stream.link.close();
    this.#sendHello(0);
  }
}
