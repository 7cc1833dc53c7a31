import { Access, Interest, Persistent } from '../generated/mayfly/standard.mayfly.js';
import { split, halves, type Int64 } from '../protobuf/int64.js';
import type { Row, Table } from '../replica/table.js';
import { messageToJson, type Json } from '../schema/json.js';
import type { Core } from './core.js';

/** The object of a world file. */
export interface WorldJson {
  /** An id above 2^53 - 1 is a string, so that it is exact. */
  entities: { id: number | string; components: Record<string, Json> }[];
}

/** A row as other peers will have it, with this client's latest writes. */
function currentRow(core: Core, table: Table, place: number): Row {
  const binding = core.projection!.bindings.get(table);
  const held = table.heldRows.get(place);
  return binding && held ? binding.toRow(binding.values[place]!, held.sent) : table.row(place);
}

export function worldToJson(core: Core): WorldJson {
  const entities = core.replicatedEntities().map(({ record }) => {
    const bindings = record!.tables.flatMap((table) => core.projection!.bindings.get(table) ?? []);
    const components = bindings
      .sort((left, right) => left.channel.type.id - right.channel.type.id)
      .map((binding): [string, Json] => {
        const { table, channel } = binding;
        const value = binding.load(currentRow(core, table, record!.placeIn(table)));
        return [channel.type.name, messageToJson(core.channels.schema, channel.type.structure, value, true)];
      });
    return {
      id: typeof record!.id === 'number' ? record!.id : String(record!.id),
      components: Object.fromEntries(components),
    };
  });
  return { entities };
}

/** 64-bit FNV-1a, in two halves. */
class Hash {
  constructor(
    public low = 0x84222325,
    public high = 0xcbf29ce4,
  ) {}

  get value(): bigint {
    return (BigInt(this.high) << 32n) | BigInt(this.low);
  }

  addNumber(number: Int64): void {
    split(number);
    this.#add(new Uint8Array(halves.buffer));
  }

  addBytes(bytes: Uint8Array): void {
    this.addNumber(bytes.length);
    this.#add(bytes);
  }

  #add(bytes: Uint8Array): void {
    for (const byte of bytes) {
      // The prime is 2^40 + 0x1b3.
      const low = (this.low ^ byte) >>> 0;
      this.high = (this.high * 0x1b3 + (low << 8) + Math.floor((low * 0x1b3) / 2 ** 32)) >>> 0;
      this.low = (low * 0x1b3) >>> 0;
    }
  }
}

/** The same number as the C++ World::checksum(). It is a sum, since peers hold entities in different orders. */
export function checksum(core: Core): bigint {
  let sum = 0n;
  for (const { id, tables, places } of core.projection?.replica.entities.values() ?? []) {
    const entityHash = new Hash();
    entityHash.addNumber(id);
    sum += entityHash.value;
    tables.forEach((table, position) => {
      const component = table.layout.type.id;
      // Most clients do not see these.
      if (component === Access.id || component === Interest.id) return;
      const { columns, blobs } = currentRow(core, table, places[position]!);
      if (component === Persistent.id && blobs[0]?.length) return;
      const hash = new Hash(entityHash.low, entityHash.high);
      for (const number of [component, ...columns]) hash.addNumber(number);
      for (const bytes of blobs) hash.addBytes(bytes);
      sum += hash.value;
    });
  }
  return BigInt.asUintN(64, sum);
}
