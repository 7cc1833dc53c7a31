// Applies one tick's changes of one table to the world's values.
import type { MemoryBudget } from '../replica/budget.js';
import { batchSize } from '../replica/group.js';
import { grown } from '../replica/table.js';
import type { Decoder } from '../schema/decode.js';
import { isFloating, type Value } from '../schema/fields.js';
import { parentOf, type Binding, type Leaf } from './binding.js';
import { bitOf, firstListedMember } from './updates.js';

/** What has been decoded for a table, in the order of its changes. */
export interface DecodedRows {
  readonly binding: Binding;
  readonly blobs: readonly unknown[];
  readonly added: readonly Value[];
}

/** Decodes everything that can be malformed or too large, and changes nothing that the game can see. */
export function decodeRows(binding: Binding, decoder: Decoder, budget: MemoryBudget): DecodedRows {
  const { table, values } = binding;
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
const batchPlaces = new Int32Array(batchSize);
const batchValues = new Array<Value>(batchSize).fill({});
const batchParents = new Array<Value>(batchSize).fill({});
const batchNumbers = new Float64Array(batchSize);

/** Posts an update for each row that another peer has changed, and stores the new values. */
export function applyUpdates({ binding, blobs }: DecodedRows, tick: number, merges: boolean): void {
  const { changes } = binding.table;
  const columns = [...changes.columns].filter((column) => binding.columns[column]);
  for (let first = 0; first < changes.count; first += batchSize) {
    const count = postBatch(binding, columns, first, tick, merges);
    for (const column of columns) storeColumn(binding, column, count);
  }
  changes.blobs.forEach(({ place, blob }, position) => {
    const leaf = binding.blobs[blob];
    const index = binding.handles[place]!;
    if (!leaf || index < 0) return;
    binding.channel.updates.noteMember(index, leaf.member);
    parentOf(binding.values[place]!, leaf)[leaf.field.property] = blobs[position];
  });
}

/** Gathers the rows of a batch that are not echoes, and returns their count. */
function postBatch(binding: Binding, columns: readonly number[], first: number, tick: number, merges: boolean): number {
  const { handles, values } = binding;
  const { places, masks, count: rowCount } = binding.table.changes;
  const { updates, arrivals } = binding.channel;
  const end = Math.min(first + batchSize, rowCount);
  let count = 0;
  for (let row = first; row < end; row++) {
    const place = places[row]!;
    const mask = masks[row]!;
    const index = handles[place]!;
    if (index < 0 || mask === 0) continue;
    const value = values[place]!;
    batchPlaces[count] = place;
    batchValues[count++] = value;
    // A component that no frame has shown gets no updates: ComponentAdded shows its final value.
    if (arrivals.size !== 0 && arrivals.has(index)) continue;
    updates.post(index, value, mask, tick, merges);
    if (mask >= bitOf(firstListedMember)) noteListedMembers(binding, columns, place, index);
  }
  return count;
}

function noteListedMembers(binding: Binding, columns: readonly number[], place: number, index: number): void {
  for (const column of columns) {
    const leaf = binding.columns[column]!;
    const isSame = Object.is(parentOf(binding.values[place]!, leaf)[leaf.field.property], binding.cell(place, column));
    if (!isSame) binding.channel.updates.noteMember(index, leaf.member);
  }
}

function storeColumn(binding: Binding, column: number, count: number): void {
  const leaf = binding.columns[column]!;
  const { property, setter } = leaf.field;
  const objects = leaf.parents.length === 0 ? batchValues : gatherParents(leaf, count);
  if (!isFloating(leaf.field)) {
    for (let row = 0; row < count; row++) objects[row]![property] = binding.cell(batchPlaces[row]!, column);
    return;
  }
  readFloats(binding, column, count);
  if (setter) setter(objects, batchNumbers, count);
  else for (let row = 0; row < count; row++) objects[row]![property] = batchNumbers[row];
}

function gatherParents(leaf: Leaf, count: number): Value[] {
  for (let row = 0; row < count; row++) batchParents[row] = parentOf(batchValues[row]!, leaf);
  return batchParents;
}

const bits = new Int32Array(2 * batchSize);
const bitsAsFloats = new Float32Array(bits.buffer);
const bitsAsDoubles = new Float64Array(bits.buffer);

/** Fills `batchNumbers`, with no number on the heap. */
function readFloats({ table }: Binding, column: number, count: number): void {
  const { cells, stride } = table;
  const { quantiser, field } = table.layout.columns[column]!;
  for (let row = 0; row < count; row++) {
    const at = batchPlaces[row]! * stride + 2 * column;
    bits[2 * row] = cells[at]!;
    bits[2 * row + 1] = cells[at + 1]!;
  }
  if (quantiser) {
    for (let row = 0; row < count; row++)
      batchNumbers[row] = quantiser.dequantise(bits[2 * row + 1]! * 2 ** 32 + (bits[2 * row]! >>> 0));
  } else if (field.type === 'float') {
    for (let row = 0; row < count; row++) batchNumbers[row] = bitsAsFloats[2 * row]!;
  } else {
    batchNumbers.set(bitsAsDoubles);
  }
}
