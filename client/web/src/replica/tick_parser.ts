// Every tick has these messages, so they are parsed by hand: the general decoder would take longer than the rows do.
import { WireType } from '../protobuf/writer.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import { noBytes } from '../protobuf/bytes.js';
import { joinSigned, joinUnsigned, type Int64 } from '../protobuf/int64.js';
import { Reader } from '../protobuf/reader.js';
import type { Decoder } from '../schema/decode.js';
import type { MessageType } from '../schema/types.js';
import type { Received, Tick } from './messages.js';

type NumberType = 'uint32' | 'uint64' | 'sint64';

/** Every list starts as this one, which is never changed. */
const none: never[] = [];
const numberBytes = 32;
const messageBytes = 256;

class TickParser extends Reader {
  constructor(
    bytes: Uint8Array,
    readonly decoder: Decoder,
  ) {
    super(bytes);
  }

  tick(): Tick {
    const tick: Tick = {
      number: 0,
      addedEntities: none,
      components: none,
      authorityChanges: none,
      appliedFrame: 0,
      refusals: none,
      events: none,
      requests: none,
      responses: none,
      deletedEntities: none,
      departedEntities: none,
      synchronized: false,
      identity: none,
      unloadedEntities: none,
      fromDatagram: false,
    };
    while (this.position < this.end) {
      const tag = this.tag();
      const field = tag >>> 3;
      if (tag === 8) tick.number = this.#number('uint64');
      else if (tag === 26) tick.components = this.#push(tick.components, this.#componentChanges());
      else if (tag === 40) tick.appliedFrame = this.#number('uint64');
      else if (field === 2) tick.addedEntities = this.#numbers(tick.addedEntities, tag, 'sint64');
      else if (field === 10) tick.deletedEntities = this.#numbers(tick.deletedEntities, tag, 'uint64');
      else if (field === 11) tick.departedEntities = this.#numbers(tick.departedEntities, tag, 'uint64');
      else if (field === 14) tick.unloadedEntities = this.#numbers(tick.unloadedEntities, tag, 'uint64');
      else if (field === 4) tick.authorityChanges = this.#messages(tick.authorityChanges, tag, wire.AuthorityChange);
      else if (field === 6) tick.refusals = this.#messages(tick.refusals, tag, wire.Refusal);
      else if (field === 7) tick.events = this.#messages(tick.events, tag, wire.Event);
      else if (field === 8) tick.requests = this.#messages(tick.requests, tag, wire.Request);
      else if (field === 9) tick.responses = this.#messages(tick.responses, tag, wire.Response);
      else if (field === 13) tick.identity = this.#messages(tick.identity, tag, wire.Identity);
      else if (tag === 96) tick.synchronized = this.#number('uint64') !== 0;
      else if (tag === 120) tick.fromDatagram = this.#number('uint64') !== 0;
      else this.skip(tag);
    }
    return tick;
  }

  #componentChanges(): Received<wire.ComponentChanges> {
    const changes: Received<wire.ComponentChanges> = {
      component: 0,
      block: noBytes,
      blobChanges: none,
      refreshed: none,
      removedPlaces: none,
      added: none,
      intervals: none,
      longestSteps: none,
    };
    const outerEnd = this.enter();
    while (this.position < this.end) {
      const tag = this.tag();
      const field = tag >>> 3;
      if (tag === 8) changes.component = this.#number('uint32') as number;
      else if (tag === 18) changes.block = this.delimited();
      else if (tag === 34) changes.refreshed = this.#push(changes.refreshed, this.#rows());
      else if (tag === 50) changes.added = this.#push(changes.added, this.#rows());
      else if (field === 3) changes.blobChanges = this.#messages(changes.blobChanges, tag, wire.BlobChange);
      else if (field === 5) changes.removedPlaces = this.#numbers(changes.removedPlaces, tag, 'uint32');
      else if (field === 7) changes.intervals = this.#numbers(changes.intervals, tag, 'uint32');
      else if (field === 8) changes.longestSteps = this.#numbers(changes.longestSteps, tag, 'uint32');
      else this.skip(tag);
    }
    this.end = outerEnd;
    return changes;
  }

  #rows(): Received<wire.Rows> {
    const rows: Received<wire.Rows> = {
      places: none,
      entities: none,
      columns: none,
      steps: none,
      blobSizes: none,
      blobs: noBytes,
    };
    const outerEnd = this.enter();
    while (this.position < this.end) {
      const tag = this.tag();
      const field = tag >>> 3;
      if (field === 1) rows.places = this.#numbers(rows.places, tag, 'sint64');
      else if (field === 2) rows.entities = this.#numbers(rows.entities, tag, 'sint64');
      else if (field === 3) rows.columns = this.#numbers(rows.columns, tag, 'sint64');
      else if (field === 4) rows.steps = this.#numbers(rows.steps, tag, 'sint64');
      else if (field === 5) rows.blobSizes = this.#numbers(rows.blobSizes, tag, 'uint32');
      else if (tag === 50) rows.blobs = this.delimited();
      else this.skip(tag);
    }
    this.end = outerEnd;
    return rows;
  }

  #number(type: NumberType): Int64 {
    this.varint();
    if (type === 'uint32') return this.low >>> 0;
    if (type === 'uint64') return joinUnsigned(this.low, this.high);
    this.unzigzag();
    return joinSigned(this.low, this.high);
  }

  /** A list of numbers, packed or not. */
  #numbers<Item extends Int64>(before: Item[], tag: number, type: NumberType): Item[] {
    const list: Int64[] = before === none ? [] : before;
    if ((tag & 7) === WireType.LengthDelimited) {
      const outerEnd = this.enter();
      // A number takes at least a byte.
      this.decoder.charge((this.end - this.position) * numberBytes);
      while (this.position < this.end) list.push(this.#number(type));
      this.end = outerEnd;
    } else if ((tag & 7) === WireType.Varint) {
      this.decoder.charge(numberBytes);
      list.push(this.#number(type));
    } else {
      this.skip(tag);
    }
    return list as Item[];
  }

  #messages<T>(list: Received<NoInfer<T>>[], tag: number, type: MessageType<T>): Received<NoInfer<T>>[] {
    if ((tag & 7) === WireType.LengthDelimited)
      return this.#push(list, this.decoder.decode(type.structure, this.delimited()) as Received<T>);
    this.skip(tag);
    return list;
  }

  #push<Item>(list: Item[], item: Item): Item[] {
    this.decoder.countEntry(messageBytes);
    if (list === none) return [item];
    list.push(item);
    return list;
  }
}

/** `decoder` must be one for envelopes, and counts the memory. Throws MalformedError. */
export function parseTick(bytes: Uint8Array, decoder: Decoder): Tick {
  return new TickParser(bytes, decoder).tick();
}
