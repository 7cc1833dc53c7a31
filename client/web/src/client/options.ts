import { checkOptions, UsageError } from '../errors.js';
import { systemClock, type Clock, type Network } from '../network/network.js';
import { webSocketNetwork } from '../network/websocket.js';
import type { Schema } from '../schema/schema.js';
import { shortestTimeoutMs } from '../session/message_stream.js';
import type { RoomRequest } from '../session/room_messages.js';
import type { Logger } from '../world/core.js';
import type { LoopOptions } from './loop.js';

export interface ClientOptions {
  /** The server's URL, or several to try in order, with commas between them. The default is ws://127.0.0.1:7777. */
  readonly url?: string;
  /** The `schema` of each generated file that the game uses. Without it, the client takes the server's types. */
  readonly schema?: Schema | readonly Schema[];
  /** Up to 60 KiB for the server's authenticator and systems. */
  readonly joinPayload?: string | Uint8Array;
  /** A JSON Web Token from the game's backend, of up to 16 KiB. */
  readonly token?: string;
  /** Allows a token to be sent over ws:// to another machine. */
  readonly allowInsecure?: boolean;
  /** The room to join, if the server is a room host. */
  readonly room?: RoomRequest;
  readonly loop?: LoopOptions;
  /** The link times out after this much silence, or if its handshake takes this long. The default is 10,000. */
  readonly timeoutMs?: number;
  /** How long to keep trying to resume the session after the link is lost. The default is 30,000. */
  readonly reconnectForMs?: number;
  /** The largest tick that the client accepts. The default is 256 MiB. */
  readonly maxMessageBytes?: number;
  /** Once the game has run no frame for a second, input beyond this is applied and merged. The default is 64 KiB. */
  readonly maxUnreadBytes?: number;
  /** The client disconnects if the events and requests that wait for a frame take more. The default is 64 MiB. */
  readonly maxQueuedBytes?: number;
  /** The client disconnects if this much of what it has sent is unacknowledged. The default is 16 MiB. */
  readonly maxUnacknowledgedBytes?: number;
  /** The client disconnects if one tick's lists and maps have more entries in all. The default is 2^22. */
  readonly maxListEntries?: number;
  /** The client disconnects if its estimate of the world's memory exceeds this. The default is 2 GiB. */
  readonly maxWorldBytes?: number;
  /** The default is `webSocketNetwork()`. */
  readonly network?: Network;
  /** The default is the system's. */
  readonly clock?: Clock;
  /** The default is the console. */
  readonly logger?: Logger;
}

const mebibyte = 1 << 20;
const dayMs = 24 * 60 * 60 * 1000;

/** Each has its default, and then its range. */
const numbers = {
  timeoutMs: [10_000, shortestTimeoutMs, dayMs],
  reconnectForMs: [30_000, 0, dayMs],
  maxMessageBytes: [256 * mebibyte, 1, 1024 * mebibyte],
  maxUnreadBytes: [64 * 1024, 0, 1024 * mebibyte],
  maxQueuedBytes: [64 * mebibyte, 0, Infinity],
  maxUnacknowledgedBytes: [16 * mebibyte, 1, Infinity],
  maxListEntries: [1 << 22, 0, Infinity],
  maxWorldBytes: [2048 * mebibyte, 1, Infinity],
} as const;

export type Settings = Readonly<
  Record<keyof typeof numbers, number> & { allowInsecure: boolean; network: Network; clock: Clock; logger: Logger }
>;

const otherNames = [
  'url',
  'schema',
  'joinPayload',
  'token',
  'allowInsecure',
  'room',
  'loop',
  'network',
  'clock',
  'logger',
];

/** Checks the options that never change, and fills in their defaults. */
export function settingsOf(options: ClientOptions): Settings {
  checkOptions(options, [...otherNames, ...Object.keys(numbers)]);
  const checked = Object.entries(numbers).map(([name, [fallback, least, most]]) => {
    const value = options[name as keyof typeof numbers] ?? fallback;
    if (typeof value === 'number' && value >= least && value <= most) return [name, value];
    throw new UsageError(`${name} must be a number from ${least} to ${most}`);
  });
  const { allowInsecure = false, network = webSocketNetwork(), clock = systemClock(), logger = console } = options;
  return {
    ...(Object.fromEntries(checked) as Record<keyof typeof numbers, number>),
    allowInsecure,
    network,
    clock,
    logger,
  };
}
