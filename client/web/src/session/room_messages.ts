import { UsageError } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import { toBytes, toText } from '../protobuf/bytes.js';
import type { Received } from '../replica/messages.js';
import type { Init } from '../schema/types.js';
import { compareKeys } from '../schema/values.js';

export type RoomProperties = Readonly<Record<string, string | number>>;

export interface RoomQuery {
  /** Empty matches any. */
  readonly type?: string;
  /** Values that the room's properties must have. */
  readonly where?: RoomProperties;
  /** Ranges, with both ends, in which the room's numbers must be. */
  readonly within?: Readonly<Record<string, readonly [least: number, most: number]>>;
}

/** Which room a client wants: the one with `name` or `code`, or else the fullest one that matches and has seats. */
export interface RoomRequest extends RoomQuery {
  readonly name?: string;
  /** A private room's code, in any letter case. */
  readonly code?: string;
  /** From a Seat. It needs `name`. */
  readonly ticket?: string;
  readonly create?: 'Never' | 'IfNone' | 'Always';
  /** A new room also gets the values of `where`, and the middle of each range in `within`. */
  readonly properties?: RoomProperties;
  /** For a new room. The default is as many as its type allows. */
  readonly seats?: number;
  /** For a new room. A private room is not listed, and only its code lets players in. */
  readonly isPrivate?: boolean;
  /** The seats to reserve. */
  readonly partySize?: number;
  readonly spectate?: boolean;
}

export interface RoomInfo {
  readonly name: string;
  readonly type: string;
  readonly properties: RoomProperties;
  readonly seats: number;
  readonly taken: number;
  readonly spectators: number;
  readonly isLocked: boolean;
  /** Empty unless the room is private. */
  readonly code: string;
}

/** A reservation. Each member of the party joins with the room's name and the ticket. */
export interface Seat {
  readonly room: RoomInfo;
  readonly ticket: string;
}

export type WireRoomRequest = Init<wire.RoomRequest>;

const createModes = ['Never', 'IfNone', 'Always'];
const maxTextBytes = 256;
const maxProperties = 16;
const maxPropertyBytes = 1024;

function sorted<Item>(items: Readonly<Record<string, Item>> = {}): [string, Item][] {
  return Object.entries(items).sort(([left], [right]) => compareKeys(left, right));
}

function encodeText(what: string, text = ''): Uint8Array {
  const bytes = toBytes(text);
  if (bytes.length > maxTextBytes) throw new UsageError(`${what} is over ${maxTextBytes} bytes`);
  return bytes;
}

function encodeProperties(properties: RoomProperties | undefined): Init<wire.RoomProperty>[] {
  return sorted(properties).map(([key, value]) => {
    if (typeof value !== 'string' && !Number.isFinite(value))
      throw new UsageError(`the property '${key}' is neither text nor a finite number`);
    return {
      key: encodeText("a property's key", key),
      value:
        typeof value === 'string'
          ? { case: 'text', value: encodeText(`the property '${key}'`, value) }
          : { case: 'number', value },
    };
  });
}

function findFault(request: RoomRequest): string | undefined {
  const { where, within, properties, create = 'Never', partySize = 1 } = request;
  for (const [key, [least, most]] of sorted(within)) if (!(least <= most)) return `the range of '${key}' is empty`;
  if (!createModes.includes(create)) return `create must be one of ${createModes.join(', ')}`;
  if (request.ticket && !request.name) return "a ticket needs its room's name";
  if (request.code && create !== 'Never') return "the host chooses a new room's code";
  if (partySize === 0) return 'a party has at least one player';
  if (request.spectate && partySize !== 1) return 'spectators need no seats, so they join one by one';

  const initial = new Map<string, unknown>([...sorted(within), ...sorted(where), ...sorted(properties)]);
  if (initial.size > maxProperties) return `there are over ${maxProperties} properties`;
  const text = [...initial].flat().filter((part) => typeof part === 'string');
  if (toBytes(text.join('')).length > maxPropertyBytes) return 'the properties are over 1 KiB';
  const isWithin = ([key, [least, most]]: [string, readonly [number, number]]): boolean => {
    const value = initial.get(key);
    return Array.isArray(value) || (typeof value === 'number' && value >= least && value <= most);
  };
  const matches = sorted(where).every(([key, value]) => initial.get(key) === value) && sorted(within).every(isWithin);
  return create === 'Never' || matches ? undefined : "the new room's properties contradict the search for it";
}

/** Throws UsageError for a request that no host would take. */
export function encodeRoomRequest(request: RoomRequest, action: keyof typeof wire.RoomRequest_Action): WireRoomRequest {
  const fault = findFault(request);
  if (fault) throw new UsageError(fault);
  return wire.RoomRequest.create({
    action: wire.RoomRequest_Action[action],
    name: encodeText("a room's name", request.name),
    code: encodeText("a room's code", request.code),
    ticket: encodeText('a ticket', request.ticket),
    type: encodeText("a room's type", request.type),
    where: encodeProperties(request.where),
    within: sorted(request.within).map(([key, [least, most]]) => ({
      key: encodeText("a property's key", key),
      least,
      most,
    })),
    create: createModes.indexOf(request.create ?? 'Never'),
    properties: encodeProperties(request.properties),
    seats: request.seats,
    isPrivate: request.isPrivate,
    partySize: request.partySize ?? 1,
    spectate: request.spectate,
  });
}

export function decodeRoomInfo({ name, type, code, properties, ...numbers }: Received<wire.RoomInfo>): RoomInfo {
  const entries = properties.map(
    ({ key, value }) => [toText(key), value?.case === 'text' ? toText(value.value) : (value?.value ?? 0)] as const,
  );
  return {
    name: toText(name),
    type: toText(type),
    properties: Object.fromEntries(entries),
    ...numbers,
    code: toText(code),
  };
}
