import { disconnectReasons, type Disconnection, type DisconnectReason } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import type { Clock } from '../network/network.js';
import { printable, sameBytes, toBytes, toText } from '../protobuf/bytes.js';
import { parse, serialise } from '../replica/messages.js';
import type { BufferedLink } from './buffered_link.js';
import { ByteQueue } from './byte_queue.js';
import { Deadline, type Moment } from './deadline.js';
import { eachMessage, frame, Kind, outlivesLink, preamble, readHeader, type Message } from './framing.js';
import { SessionClocks } from './session_clocks.js';

export const shortestTimeoutMs = 500;
const heartbeatsPerTimeout = 4;
/** Acknowledging this often keeps the server's resend log small. */
const bytesPerReceipt = 32 * 1024;
const shortestEchoPeriodMs = 200;
const probePeriodMs = 250;
/** Room for the largest schema. */
const maxWelcomeBytes = 5 << 20;

/**
 * Frames messages on a link, sends heartbeats, and reports why the connection ended.
 *
 * A resumable stream outlives its link. It keeps what it has sent until a heartbeat acknowledges it, and on a new link
 * each side resends from the last byte that the other received.
 */
export class MessageStream {
  end: Disconnection | undefined;
  /** True while waiting for a new link. Input from the old one can still be read. */
  isSuspended = false;
  maxMessageBytes = maxWelcomeBytes;
  /** How long to wait for a new link. 0 for a stream that cannot resume. */
  graceMs = 0;
  /** A Goodbye on an attempt to resume would end the whole session, if the server has accepted the attempt. */
  timesOutSilently = false;
  lastFailure = '';
  /** Those of the other servers of a shared world. */
  otherUrls: readonly string[] = [];
  readonly clocks: SessionClocks;
  readonly sent = new ByteQueue();
  /** Why the link was lost. */
  #outage: Disconnection | undefined;
  readonly #suspension = new Deadline();
  #heartbeatPeriodMs: number;
  #lastSent: number;
  #sharesClock = false;
  #hasSeenPreamble = false;
  // These count the bytes of ticks.
  #received = 0;
  #receipted = 0;
  #lastProbe = 0;
  #probedAt: number | undefined;
  #roundTripMs: number | undefined;
  #nextProbe = -Infinity;
  #nextEcho = -Infinity;

  constructor(
    public link: BufferedLink,
    readonly clock: Clock,
    readonly timeoutMs: number,
  ) {
    this.#heartbeatPeriodMs = timeoutMs / heartbeatsPerTimeout;
    this.#lastSent = clock.now();
    this.clocks = new SessionClocks(this.#lastSent);
  }

  /** True if the stream has ended, or will once its input has been read. */
  get isBroken(): boolean {
    return this.end !== undefined || (this.#outage !== undefined && !this.isSuspended);
  }

  /** Heartbeats now suit the server's timeout too, and carry this end's clock. */
  startSession(remoteTimeoutMs: number): void {
    const timeoutMs = Math.min(Math.max(remoteTimeoutMs, shortestTimeoutMs), this.timeoutMs);
    this.#heartbeatPeriodMs = timeoutMs / heartbeatsPerTimeout;
    this.#sharesClock = true;
    this.#sendHeartbeat();
  }

  send(kind: number, body: Uint8Array): void {
    if (this.end) return;
    const bytes = frame(kind, body);
    if (this.graceMs !== 0 && outlivesLink(kind)) this.sent.append(bytes);
    this.#lastSent = this.clock.now();
    this.link.send(bytes);
  }

  /** Never returns a heartbeat or a goodbye. If it returns nothing, check `end`. */
  receive(): Message | undefined {
    while (!this.end && this.#skipPreamble()) {
      const message = this.#takeMessage();
      if (!message) break;
      if (message.kind === Kind.Goodbye) this.#handleGoodbye(message.body);
      else if (message.kind === Kind.Heartbeat) this.#handleHeartbeat(message.body);
      else return message;
    }
    if (!this.end) this.#watchLink(this.clock.now());
    if (this.#outage && !this.isSuspended) this.close(this.#outage.reason, this.#outage.message);
    return undefined;
  }

  /** Discards the ticks of a stream that is known to end within its input, and returns how it ends. */
  skipToEnd(): Disconnection {
    while (this.receive()?.kind === Kind.Tick);
    this.close('ProtocolError', 'the server sent a malformed tick');
    return this.end!;
  }

  /** Sends a heartbeat if one is due, and detects a timeout. */
  keepAlive(moment: Moment): void {
    if (this.end) return;
    const { now } = moment;
    this.#watchLink(now);
    if (!this.#outage && this.link.silence.hasPassed(moment))
      this.#loseLink('TimedOut', `nothing was heard for ${this.timeoutMs} ms`, now);
    if (this.#outage && this.isSuspended && this.#suspension.hasPassed(moment)) {
      const attempt = this.lastFailure && `, and the last attempt to reconnect failed: ${this.lastFailure}`;
      this.giveUp({ reason: this.#outage.reason, message: this.#outage.message + attempt });
    }
    if (this.#outage) return;
    const isReceiptDue = this.graceMs !== 0 && this.#received - this.#receipted >= bytesPerReceipt;
    const isDue =
      (this.#sharesClock && this.clocks.isReadingDue(now)) || now - this.#lastSent >= this.#heartbeatPeriodMs;
    if (isReceiptDue || (isDue && this.link.unsentBytes === 0)) this.#sendHeartbeat();
  }

  /** Sends a probe if one is due. Returns the last probe's round trip, if its echo has arrived since the last call. */
  measureRoundTrip(now: number): number | undefined {
    const sample = this.#roundTripMs;
    this.#roundTripMs = undefined;
    if (this.#outage) this.#probedAt = undefined;
    // Timed from the echo, so that jitter cannot bring two probes closer together.
    if (sample !== undefined) this.#nextProbe = now + probePeriodMs;
    if (!this.#outage && now >= this.#nextProbe && now - (this.#probedAt ?? -Infinity) >= this.timeoutMs) {
      this.#probedAt = now;
      this.#sendHeartbeat({ probe: ++this.#lastProbe });
    }
    return sample;
  }

  /** Sends a Goodbye and ends the stream. Unread input is discarded. */
  close(reason: DisconnectReason, message: string): void {
    if (this.end) return;
    if (reason !== 'TimedOut' || !this.timesOutSilently) {
      const goodbye = { reason: disconnectReasons.indexOf(reason), message: toBytes(message) };
      this.send(Kind.Goodbye, serialise(wire.Goodbye, goodbye));
    }
    this.#finish({ reason, message });
  }

  /** Stops waiting for a new link. The stream ends once its input has been read. */
  giveUp(why: Disconnection): void {
    this.graceMs = 0;
    this.sent.consume(this.sent.size);
    this.#outage = why;
    this.isSuspended = false;
  }

  /** The offset from which the server must resend. It includes unread input, so it is constant while suspended. */
  arrivedBytes(): number {
    let bytes = this.#received;
    eachMessage(this.link.input.view(), 0, ({ kind, end }, start) => (bytes += outlivesLink(kind) ? end - start : 0));
    return bytes;
  }

  /** Continues on the link of `fresh`. Returns false if the server cannot have received that much. */
  resume(fresh: MessageStream, resendFrom: number): boolean {
    if (this.isBroken || resendFrom < this.sent.start || resendFrom > this.sent.end) return false;
    const { input } = this.link;
    input.truncate(eachMessage(input.view(), 0, () => {}));
    input.append(fresh.link.input.view());
    this.link = fresh.link;
    this.link.input = input;
    this.lastFailure = '';
    this.#outage = undefined;
    this.isSuspended = false;
    this.clocks.sendReadingSoon();
    this.sent.consume(resendFrom - this.sent.start);
    if (this.sent.size !== 0) this.link.send(this.sent.view().slice());
    return true;
  }

  #finish(end: Disconnection): void {
    this.end = end;
    this.isSuspended = false;
    this.link.close(end.reason === 'TimedOut' ? 'abort' : 'close');
    this.link.input.consume(this.link.input.size);
  }

  #sendHeartbeat(extras: { probe?: number; echo?: number | bigint } = {}): void {
    const now = this.clock.now();
    const clockMs = this.#sharesClock && this.clocks.isReadingDue(now) ? this.clocks.takeReading(now) : 0;
    const receivedBytes = this.graceMs !== 0 ? (this.#receipted = this.#received) : 0;
    this.send(Kind.Heartbeat, serialise(wire.Receipt, { ...extras, clockMs, receivedBytes }));
  }

  #skipPreamble(): boolean {
    if (this.#hasSeenPreamble) return true;
    const start = this.link.input.view().subarray(0, preamble.length);
    if (!sameBytes(start, preamble.subarray(0, start.length))) {
      this.close('ProtocolError', "the other end does not speak Mayfly's protocol");
    } else if (start.length === preamble.length) {
      this.link.input.consume(preamble.length);
      this.#hasSeenPreamble = true;
    }
    return this.#hasSeenPreamble;
  }

  #takeMessage(): Message | undefined {
    if (this.link.input.size === 0) return undefined;
    const input = this.link.input.view();
    const header = readHeader(input, 0);
    if (header === 'malformed') this.close('ProtocolError', 'a message has a malformed header');
    if (typeof header === 'string') return undefined;
    const size = header.end - header.bodyStart;
    if (size > this.maxMessageBytes)
      this.close('LimitExceeded', `a message of ${size} bytes is over the limit of ${this.maxMessageBytes}`);
    if (this.end || header.end > input.length) return undefined;
    this.link.input.consume(header.end);
    if (outlivesLink(header.kind)) this.#received += header.end;
    return { kind: header.kind, body: input.subarray(header.bodyStart, header.end) };
  }

  #handleHeartbeat(body: Uint8Array): void {
    const receipt = parse(wire.Receipt, body);
    if (!receipt || (this.graceMs !== 0 && receipt.receivedBytes > this.sent.end))
      return this.close('ProtocolError', 'a heartbeat is malformed');
    if (this.graceMs !== 0) this.sent.consume(Math.max(Number(receipt.receivedBytes) - this.sent.start, 0));
    const now = this.clock.now();
    this.clocks.receiveReading(Number(receipt.clockMs), now);
    if (receipt.otherUrls.length) this.otherUrls = toText(receipt.otherUrls).split(' ');
    if (this.#probedAt !== undefined && receipt.echo === this.#lastProbe) {
      this.#roundTripMs = now - this.#probedAt;
      this.#probedAt = undefined;
    }
    // Echoes are limited, so that a flood of probes is not reflected.
    if (!receipt.probe || now < this.#nextEcho) return;
    this.#nextEcho = now + shortestEchoPeriodMs;
    this.#sendHeartbeat({ echo: receipt.probe });
  }

  #handleGoodbye(body: Uint8Array): void {
    const goodbye = parse(wire.Goodbye, body);
    const reason = (goodbye && disconnectReasons[goodbye.reason]) ?? 'LinkLost';
    this.#finish({
      reason: reason === 'ReplayEnded' ? 'LinkLost' : reason,
      message: printable(goodbye?.message ?? ''),
    });
  }

  #watchLink(now: number): void {
    if (!this.#outage && this.link.end !== undefined) this.#loseLink('LinkLost', this.link.end, now);
  }

  #loseLink(reason: DisconnectReason, cause: string, now: number): void {
    const { link } = this;
    const earlier = !link.isEstablished && this.lastFailure ? `; before that, ${this.lastFailure}` : '';
    this.#outage = { reason: link.isEstablished ? reason : 'ConnectFailed', message: cause + earlier };
    let hasGoodbye = false;
    eachMessage(link.input.view(), 0, ({ kind }) => (hasGoodbye ||= kind === Kind.Goodbye));
    if (this.graceMs === 0 || hasGoodbye) return;
    // A Goodbye would stop the server from waiting for a resume.
    link.close('abort');
    this.isSuspended = true;
    this.#suspension.set(now + this.graceMs);
  }
}
