// A client on virtual time, whose server's bytes a test writes. It is for what a real server never sends, or not on cue.
import { Client, type ClientOptions, type Clock, type Disconnection, type Init, type LinkEvents } from '@mayfly/client';
import { Disconnected } from '@mayfly/client';
import { PeerFrame, Tick, Welcome, type ComponentChanges } from '../generated/wire/mayfly/wire.mayfly.js';
import { descriptorsOf } from './paths.js';

export const Kind = {
  Heartbeat: 1,
  Hello: 2,
  Welcome: 3,
  Ready: 4,
  Goodbye: 5,
  Tick: 6,
  PeerFrame: 7,
  Resumed: 9,
  RoomReply: 11,
};

export const text = (words: string): Uint8Array => new TextEncoder().encode(words);

export function varint(value: number | bigint): number[] {
  const rest = BigInt.asUintN(64, BigInt(value));
  return rest < 128n ? [Number(rest)] : [Number(rest & 127n) | 128, ...varint(rest >> 7n)];
}

export const framed = (kind: number, body: Uint8Array): Uint8Array =>
  Buffer.concat([Uint8Array.of(kind, ...varint(body.length)), body]);

export class VirtualClock implements Clock {
  /** No timer fires sooner than this after it was set, as in a hidden tab. */
  shortestDelayMs = 0;
  readonly timers = new Set<{ at: number; callback: () => void }>();
  #now = 0;

  now(): number {
    return this.#now;
  }

  setTimer(callback: () => void, delayMs: number): () => void {
    const timer = { at: this.#now + Math.max(delayMs, this.shortestDelayMs), callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  advance(milliseconds: number): void {
    const end = this.#now + milliseconds;
    for (let timer; (timer = [...this.timers].sort((a, b) => a.at - b.at)[0]) && timer.at <= end;) {
      this.timers.delete(timer);
      this.#now = Math.max(this.#now, timer.at);
      timer.callback();
    }
    this.#now = end;
  }

  /** Time passes, and nothing runs. */
  freeze(milliseconds: number): void {
    this.#now += milliseconds;
  }
}

export interface ScriptedLink {
  readonly url: string;
  readonly events: LinkEvents;
  readonly sent: { kind: number; body: Uint8Array; at: number }[];
  isClosed: boolean;
}

export class Script {
  readonly clock = new VirtualClock();
  readonly links: ScriptedLink[] = [];
  readonly log: string[] = [];
  readonly ends: Disconnection[] = [];
  readonly client: Client;
  readonly connected: Promise<void>;
  tickNumber = 0;

  /** The client has sent its Hello. */
  constructor(options: ClientOptions = {}, schemes?: string[]) {
    const note = (line: string): void => void this.log.push(line);
    const network = { schemes, connect: (url: string, events: LinkEvents) => this.#connect(url, events) };
    this.client = new Client({ network, clock: this.clock, logger: { warn: note, error: note }, ...options });
    this.client.addSystem({
      runsInEngineLoop: true,
      update: (world) => world.query(Disconnected).each((_, end) => this.ends.push(end)),
    });
    this.connected = this.client.connect();
  }

  /** The client has been welcomed, and has run a frame with this first tick. */
  static joined(schema: string, first: Init<Tick>, options: ClientOptions = {}): Script {
    const script = new Script(options);
    script.welcome(schema);
    script.tick({ synchronized: true, ...first });
    script.frame();
    return script;
  }

  get link(): ScriptedLink {
    return this.links.at(-1)!;
  }

  get frames(): PeerFrame[] {
    return this.link.sent.filter(({ kind }) => kind === Kind.PeerFrame).map(({ body }) => PeerFrame.decode(body));
  }

  send(kind: number, body: Uint8Array): void {
    this.link.events.data(framed(kind, body));
  }

  welcome(schema: string, changes: Init<Welcome> = {}): void {
    const usual = { timeoutMs: 10_000, positionPrecision: 0.01, client: 1, ticksPerSecond: 50, protocolVersion: 3 };
    this.link.events.data(text('MFLY'));
    this.send(
      Kind.Welcome,
      Welcome.encode({ ...usual, resumeKey: text('key'), descriptors: descriptorsOf(schema), ...changes }),
    );
  }

  tick(tick: Init<Tick> = {}): void {
    this.send(Kind.Tick, Tick.encode({ number: ++this.tickNumber, ...tick }));
  }

  /** Runs `read` in a frame of one tick. */
  frame<T>(read?: (world: Client['world']) => T): T {
    this.clock.advance(20);
    this.client.beginFrame(0.02);
    try {
      return read?.(this.client.world) as T;
    } finally {
      this.client.endFrame();
    }
  }

  #connect(url: string, events: LinkEvents): { send(bytes: Uint8Array): void; close(): void } {
    const link: ScriptedLink = { url, events, sent: [], isClosed: false };
    this.links.push(link);
    events.open();
    const send = (bytes: Uint8Array): void => {
      for (let at = link.sent.length === 0 ? 4 : 0; at < bytes.length;) {
        const kind = bytes[at++]!;
        let size = 0;
        for (let scale = 1, byte = 128; byte >= 128; scale *= 128) size += ((byte = bytes[at++]!) & 127) * scale;
        link.sent.push({ kind, body: bytes.slice(at, (at += size)), at: this.clock.now() });
      }
    };
    return { send, close: () => (link.isClosed = true) };
  }
}

type Cell = number | bigint;

function rowOf(place: number, columns: readonly Cell[], blobs: readonly Uint8Array[]): object {
  return { places: [place], columns, blobSizes: blobs.map(({ length }) => length + 1), blobs: Buffer.concat(blobs) };
}

/** Adds one row. */
export function added(
  component: number,
  entity: Cell,
  place: number,
  columns: readonly Cell[],
  blobs: readonly Uint8Array[] = [],
): Init<ComponentChanges> {
  return { component, added: [{ ...rowOf(place, columns, blobs), entities: [BigInt.asIntN(64, BigInt(entity))] }] };
}

/** Replaces one row. */
export function refreshed(
  component: number,
  place: number,
  columns: readonly Cell[],
  blobs: readonly Uint8Array[] = [],
): Init<ComponentChanges> {
  return { component, refreshed: [rowOf(place, columns, blobs)] };
}
