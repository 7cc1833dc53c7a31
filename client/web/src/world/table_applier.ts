// Applies one tick's changes of one table to the world's values.
import type { MemoryBudget } from '../replica/budget.js';
import { grown } from '../protobuf/bytes.js';
import { scalarOf, type Decoder } from '../schema/decode.js';
import { isFloating, type Value } from '../schema/fields.js';
import type { Column } from '../schema/layout.js';
import { parentOf, type Binding, type Leaf } from './binding.js';
import { firstListedMember } from './updates.js';

/** What has been decoded for a table, in the order of its changes. */
export interface DecodedRows {
  readonly binding: Binding;
  readonly blobs: readonly unknown[];
  readonly added: readonly Value[];
}

const none: readonly never[] = [];

/** Decodes everything that can be malformed or too large, and changes nothing that the game can see. */
export function decodeRows(binding: Binding, decoder: Decoder, budget: MemoryBudget): DecodedRows {
  const { table, values } = binding;
  if (table.changes.blobs.length + table.changes.added.length === 0) return { binding, blobs: none, added: none };
  const costCount = binding.blobs.length + 1;
  if (binding.handles.length < table.records.length) {
    binding.handles = grown(binding.handles, table.occupied.length);
    binding.costs = grown(binding.costs, table.occupied.length * costCount);
  }
  while (values.length < table.records.length) values.push(undefined);

  let counted = decoder.bytes;
  const charge = (place: number, part: number): void => {
    const cost = decoder.bytes - counted;
    counted = decoder.bytes;
    budget.take(cost - binding.costs[place * costCount + part]!);
    binding.costs[place * costCount + part] = cost;
  };
  const loadBlob = (place: number, blob: number): unknown => {
    const leaf = binding.blobs[blob];
    const value = leaf && binding.loadBlob(leaf, table.blob(place, blob), decoder);
    charge(place, blob + 1);
    return value;
  };
  const blobs = table.changes.blobs.map(({ place, blob }) => loadBlob(place, blob));
  const added = table.changes.added.map((place) => {
    const value = binding.loadColumns(place, decoder);
    charge(place, 0);
    binding.blobs.forEach((leaf, blob) => {
      if (leaf && table.blob(place, blob).length !== 0)
        parentOf(value, leaf)[leaf.field.property] = loadBlob(place, blob);
    });
    return value;
  });
  return { binding, blobs, added };
}

/** Frees a removed row's share of the budget, and returns it. */
export function releaseRow(binding: Binding, place: number, budget: MemoryBudget): number {
  const costCount = binding.blobs.length + 1;
  let cost = 0;
  for (let at = place * costCount; at < (place + 1) * costCount; at++) {
    cost += binding.costs[at]!;
    binding.costs[at] = 0;
  }
  budget.take(-cost);
  return cost;
}

// One batch of rows.
const batchSize = 256;
const batchOffsets = new Int32Array(batchSize);
const batchValues = new Array<Value>(batchSize).fill({});
const batchParents = new Array<Value>(batchSize).fill({});
const batchNumbers = new Float64Array(batchSize);
const batchHalves = new Int32Array(batchNumbers.buffer);
const floatBits = new Int32Array(1);
const float = new Float32Array(floatBits.buffer);

/** Posts an update for each row that another peer has changed, and stores the new values. */
export function applyUpdates({ binding, blobs }: DecodedRows, tick: number, merges: boolean): void {
  const { changes } = binding.table;
  const { updates } = binding.channel;
  const { columns } = changes;
  updates.postRows(binding, tick, merges);
  if (binding.channel.type.structure.members.length > firstListedMember) noteListedMembers(binding);
  for (let first = 0; first < changes.count; first += batchSize) {
    const count = gatherBatch(binding, first);
    for (let index = 0; index < columns.length; index++) storeColumn(binding, columns[index]!, count);
  }
  for (let position = 0; position < blobs.length; position++) {
    const { place, blob } = changes.blobs[position]!;
    const leaf = binding.blobs[blob];
    const index = binding.handles[place]!;
    if (!leaf || index < 0) continue;
    updates.noteMember(index, leaf.member);
    parentOf(binding.values[place]!, leaf)[leaf.field.property] = blobs[position];
  }
}

function noteListedMembers(binding: Binding): void {
  const { places, count, columns } = binding.table.changes;
  for (const column of columns) {
    const leaf = binding.columns[column];
    if (!leaf || leaf.member < firstListedMember) continue;
    for (const place of places.subarray(0, count)) {
      const index = binding.handles[place]!;
      if (
        index < 0 ||
        Object.is(parentOf(binding.values[place]!, leaf)[leaf.field.property], binding.cell(place, column))
      )
        continue;
      binding.channel.updates.noteMember(index, leaf.member);
    }
  }
}

/** Gathers the rows of a batch that are not echoes, and returns their count. */
function gatherBatch({ handles, values, table }: Binding, first: number): number {
  const { places, count: rowCount } = table.changes;
  const { stride } = table;
  const end = Math.min(first + batchSize, rowCount);
  let count = 0;
  for (let row = first; row < end; row++) {
    const place = places[row]!;
    if (handles[place]! < 0) continue;
    batchOffsets[count] = Math.imul(place, stride);
    batchValues[count++] = values[place]!;
  }
  return count;
}

function storeColumn({ columns, table }: Binding, index: number, count: number): void {
  const leaf = columns[index];
  if (!leaf) return;
  const { cells } = table;
  const column = table.layout.columns[index]!;
  const { property, setter } = leaf.field;
  const objects = leaf.parents.length === 0 ? batchValues : gatherParents(leaf, count);
  if (isFloating(leaf.field)) {
    readFloats(column, cells, 2 * index, count);
    if (setter) setter(objects, batchNumbers, count);
    else for (let row = 0; row < count; row++) objects[row]![property] = batchNumbers[row];
    return;
  }
  for (let row = 0; row < count; row++) {
    const at = batchOffsets[row]! + 2 * index;
    objects[row]![property] = scalarOf(column.field.type, cells[at]!, cells[at + 1]!);
  }
}

function gatherParents(leaf: Leaf, count: number): Value[] {
  for (let row = 0; row < count; row++) batchParents[row] = parentOf(batchValues[row]!, leaf);
  return batchParents;
}

/** Fills `batchNumbers`, with no number on the heap. */
function readFloats({ quantiser, field }: Column, cells: Int32Array, offset: number, count: number): void {
  const isFloat = field.type === 'float';
  for (let row = 0; row < count; row++) {
    const at = batchOffsets[row]! + offset;
    const low = cells[at]!;
    const high = cells[at + 1]!;
    if (quantiser) {
      batchNumbers[row] = high * 2 ** 32 + (low >>> 0);
    } else if (isFloat) {
      floatBits[0] = low;
      batchNumbers[row] = float[0]!;
    } else {
      batchHalves[2 * row] = low;
      batchHalves[2 * row + 1] = high;
    }
  }
  quantiser?.dequantiseAll(batchNumbers, count);
}
