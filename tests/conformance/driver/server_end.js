import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bodyTypeOf, frame, MessageSplitter } from './framing.js';
import { disconnectReasons } from './names.js';
import { showPeerFrame } from './peer_frames.js';
import { encode, show, suiteFolder, toWord, tryDecode } from './protos.js';
import { Session } from './session.js';

/** A client may read the server's clock this long after it has arrived. */
const clockSlackMs = 110;

/** The server's end of a case's links. It frames what the case gives the client, and checks what the client sends. */
export class ServerEnd {
  now = 0;
  /** The texts of the server's goodbyes, as words. */
  goodbyes = new Set();
  /** The latest. */
  session = new Session();
  #links = [];
  #clientTimeoutMs;
  #deadlines = new Map();
  /** Each is a link's number and a line. */
  #report = [];

  constructor(clientTimeoutMs) {
    this.#clientTimeoutMs = clientTimeoutMs;
  }

  link(number) {
    const link = this.#links[number - 1];
    if (link === undefined) throw new Error(`the client has not opened link ${number}`);
    return link;
  }

  noteRequest(payloadWord, timeoutMs) {
    this.#deadlines.set(payloadWord, this.now + timeoutMs);
  }

  noteFrame() {
    for (const link of this.#links) link.appliedTicks = link.session && link.session.tickEnds.length - 1;
  }

  /** Returns the bytes for the client. A body that does not parse is passed on as it is. */
  frameForClient(number, kind, body) {
    const link = this.link(number);
    const message = tryDecode(bodyTypeOf(kind), body);
    const isChanged = !link.isClosed && this.#adapt(link, kind, message);
    const bytes = frame(kind, isChanged ? encode(message) : body);
    if (kind === 'Tick' && !link.isClosed) link.session?.tickEnds.push(link.session.tickEnds.at(-1) + bytes.length);
    return bytes;
  }

  /** Takes one of the adapter's lines, or returns false if it is not about a link. */
  handle([verb, number, word]) {
    if (verb === 'opened') this.#links.push({ number, port: word, splitter: new MessageSplitter(), serverClock: {} });
    if (verb === 'closed') this.link(number).isClosed = true;
    if (verb === 'sent') {
      const link = this.link(number);
      link.lastHeard = this.now;
      for (const message of link.splitter.add(Buffer.from(word.slice(1), 'hex'))) this.#read(link, message);
    }
    return ['opened', 'closed', 'sent'].includes(verb);
  }

  checkHeartbeats() {
    for (const link of this.#links.filter((each) => each.session && !each.isClosed)) {
      if (this.now - link.lastHeard <= Math.min(link.session.timeoutMs, this.#clientTimeoutMs) / 2) continue;
      this.#fault(link, 'nothing was sent for half of the timeout');
      link.lastHeard = Infinity;
    }
  }

  /** The lines for what has been sent since the last call. */
  takeReport() {
    return this.#report
      .splice(0)
      .sort(([left], [right]) => left - right)
      .map(([, line]) => line);
  }

  #adapt(link, kind, message) {
    if (kind === 'Welcome') {
      link.session = this.session = new Session(message, link.serverClock);
      link.position = 0;
      link.lastHeard = this.now;
      const name = Buffer.from(message?.descriptors ?? []).toString('latin1');
      if (!/^\w+\.binpb$/.test(name)) return false;
      message.descriptors = readFileSync(join(suiteFolder, 'schemas', name));
      return true;
    }
    if (message === undefined) return false;
    if (kind === 'Goodbye') this.goodbyes.add(toWord(message.message));
    if (kind === 'Tick') return link.session?.tickForClient(message);
    if (kind === 'Resumed') link.session = this.session;
    if (kind !== 'Heartbeat' && kind !== 'Resumed') return false;
    if (message.clockMs !== 0n) {
      const clock = (link.session ?? link).serverClock;
      clock.first ??= Number(message.clockMs) - this.now;
      clock.furthest = Math.max(clock.furthest ?? -Infinity, Number(message.clockMs) - this.now);
    }
    const isChanged = link.session?.receiptForClient(message);
    if (kind === 'Resumed') {
      link.position = Number(message.receivedBytes);
      link.lastHeard = this.now;
      link.session.tickEnds.splice(link.resumesAfter + 1);
    }
    return isChanged;
  }

  #read(link, { kind, body, size }) {
    if (kind === 'Preamble') return;
    const say = (...words) => this.#report.push([link.number, ['sent', link.number, ...words].join(' ')]);
    if (kind === 'Ready' || kind === 'Pulse') return say(kind);
    const message = kind === 'Unknown' ? undefined : tryDecode(bodyTypeOf(kind), body);
    if (message === undefined) return this.#fault(link, `a message of the kind ${kind} is malformed`);
    if (kind === 'Goodbye') return say(kind, disconnectReasons[message.reason]);
    if (kind === 'Hello') return say(kind, `to port ${link.port}`, this.#showHello(link, message));
    if (kind === 'Heartbeat') {
      this.#checkReceipt(link, message);
      return message.echo !== 0n && say('Echo', message.echo);
    }
    if (kind !== 'PeerFrame' || !link.session) return this.#fault(link, `a ${kind} is out of place`);
    for (const { corrections } of link.session.noteFrame(message, (link.position += size))) {
      if (corrections !== 0) this.#report.push([link.number, `input with corrections ${corrections}`]);
    }
    for (const request of message.requests) this.#checkDeadline(link, request);
    return say(kind, showPeerFrame(message));
  }

  #showHello(link, hello) {
    Object.assign(hello, { takesDatagrams: false, oldestProtocolVersion: 0 });
    if (hello.room?.partySize === 1) hello.room.partySize = 0;
    if (hello.resume === undefined) return show(hello);
    link.resumesAfter = this.session.tickEnds.indexOf(Number(hello.resume.receivedBytes));
    hello.resume.receivedBytes = 0n;
    return `after ${link.resumesAfter} ticks ${show(hello)}`;
  }

  #checkReceipt(link, { clockMs, receivedBytes }) {
    const { session } = link;
    if (session === undefined) return;
    if (clockMs !== 0n) session.clientClockOffset = Math.max(session.clientClockOffset, Number(clockMs) - this.now);
    if (session.canResume && session.tickEnds.indexOf(Number(receivedBytes)) < link.appliedTicks)
      this.#fault(link, `a receipt for ${receivedBytes} bytes is not for the ticks that have been applied`);
  }

  #checkDeadline(link, request) {
    const { first, furthest } = link.session.serverClock;
    const offset = Number(request.deadlineMs) - this.#deadlines.get(toWord(request.payload));
    if (first !== undefined && !(offset <= furthest && offset >= first - clockSlackMs))
      this.#fault(link, `the deadline of request ${request.id} is off by ${offset - furthest} ms`);
  }

  #fault(link, text) {
    this.#report.push([link.number, `fault on link ${link.number}: ${text}`]);
  }
}
