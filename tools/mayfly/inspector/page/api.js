// The inspector's routes and their response types. Entity ids are strings, since a number has only 53 bits.

/**
 * @typedef {{stalled: boolean, gaps: {first: number, last: number}[], source: string, recorder: string,
 *   server: number, room: string, build: string, growing: boolean, notices: string[], viewNotice: string,
 *   first: number, last: number, read: number, ticksPerSecond: number}} Status
 * @typedef {{id: string, name: string, type: string, writer: string, server: string, depth?: number,
 *   childCount?: number}} EntityRow
 * @typedef {{value?: unknown, before?: unknown, servers?: unknown, error?: string}} Valued
 * @typedef {Valued & {type: string, writer?: string, unseen?: boolean, change?: string, asOf?: number,
 *   substitute?: boolean, unconfirmed?: boolean}} Component
 * @typedef {Partial<EntityRow> & {id: string, removed?: string, parent?: EntityRow, children?: EntityRow[],
 *   components: Component[]}} Entity
 * @typedef {Valued & {kind: string, key: string, entity?: string, type?: string, peer?: string, text?: string,
 *   status?: string, pairedTick?: number, milliseconds?: number}} FeedRow
 * @typedef {FeedRow & {tick: number, lastTick?: number, name?: string}} Hit
 * @typedef {{number: string | null, text: string, hash: string}} Sample
 * @typedef {Sample & {tick: number, low: string | null, high: string | null, removed?: Sample}} HistoryPoint
 * @typedef {{from: number, to: number, complete: boolean, previous: number | null, next: number | null,
 *   points: HistoryPoint[]}} History
 * @typedef {{client: number, name: string, firstBucket: number, roundTrips: (number | null)[],
 *   corrections: number[]}} Link
 * @typedef {{firstTick: number, ticksPerBucket: number, hasRoundTrips: boolean, hasCorrections: boolean,
 *   total: number, series: Link[]}} Links
 * @typedef {{name: string, type: string, properties: string, seats: number, taken: number}} Room
 * @typedef {{name: string, firstBucket: number, sent: number[], received: number[]}} Series
 * @typedef {{firstTick: number, ticksPerBucket: number, series: Series[]}} Bandwidth
 * @typedef {Record<string, {tick: number, count: number}[]>} Markers
 * @typedef {{kind: string, centre: number[], reach: (number | null)[], excludes: boolean}} Area
 * @typedef {{count: number, types: string[], peers: string[], labels: Record<string, string>,
 *   clients: {number: number, name: string}[], areas: Area[]}} MapHeader
 * @typedef {MapHeader & {ids: BigUint64Array, points: Float64Array, typeOf: Uint32Array, writerOf: Uint32Array,
 *   serverOf: Uint32Array, parentOf: Uint32Array, seen: Uint8Array}} World
 * @typedef {{status: Status, map: World, entity: Entity,
 *   entities: {all: number, total: number, hasFamilies: boolean, rows: EntityRow[]},
 *   feed: {total: number, counts: Record<string, number>, rows: FeedRow[]},
 *   item: {item?: FeedRow, counterpart?: FeedRow}, search: {read: number, found: number, total: number, rows: Hit[]},
 *   markers: Markers, history: History, bandwidth: Bandwidth, links: Links, host: {hasRooms: boolean, room: string},
 *   rooms: {isListed: boolean, error?: string, total: number, rows: Room[]}, open: {}}} Answers
 * @typedef {Record<string, string | number | string[]>} Parameters
 */

/** An error response from the inspector. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The inspector did not answer. */
export class NoAnswer extends Error {}

/** Empty unless the address names one of a host's rooms. */
const room = new URLSearchParams(location.search).get('room') ?? '';

/** @param {ArrayBuffer} bytes @returns {World} */
function decodeWorld(bytes) {
  const start = new Uint8Array(bytes).indexOf(0x0a) + 1;
  /** @type {MapHeader} */
  const header = JSON.parse(new TextDecoder().decode(bytes.slice(0, start)));
  const { count } = header;
  return {
    ...header,
    ids: new BigUint64Array(bytes, start, count),
    points: new Float64Array(bytes, start + 8 * count, 3 * count),
    typeOf: new Uint32Array(bytes, start + 32 * count, count),
    writerOf: new Uint32Array(bytes, start + 36 * count, count),
    serverOf: new Uint32Array(bytes, start + 40 * count, count),
    parentOf: new Uint32Array(bytes, start + 44 * count, count),
    seen: new Uint8Array(bytes, start + 48 * count, count),
  };
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Parameters} parameters
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, parameters = {}) {
  const pairs = Object.entries({ room, ...parameters }).flatMap(([key, values]) =>
    [values].flat().map((value) => `${key}=${encodeURIComponent(value)}`),
  );
  const response = await fetch(`api/${name}?${pairs.join('&')}`).catch(() => {
    throw new NoAnswer('mayfly inspect has stopped');
  });
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  return name === 'map' ? /** @type {Answers[Name]} */ (decodeWorld(await response.arrayBuffer())) : response.json();
}

/**
 * Returns a function that sends the request only if it has changed, and otherwise returns null.
 * @template {keyof Answers} Name
 * @param {Name} name
 */
export function asker(name) {
  let answered = '';
  /** @param {Parameters} parameters @param {unknown} [version] Any other state that the response depends on. */
  return async (parameters, version) => {
    const request = JSON.stringify([parameters, version]);
    if (request === answered) return null;
    answered = '';
    const answer = await ask(name, parameters);
    answered = request;
    return answer;
  };
}
