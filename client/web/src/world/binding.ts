import { UsageError } from '../errors.js';
import { sameBytes } from '../protobuf/bytes.js';
import { diffMap, patchMap } from '../replica/blob_change.js';
import type { RowChange } from '../replica/held_rows.js';
import type { Row, Table } from '../replica/table.js';
import { Decoder } from '../schema/decode.js';
import { encodeMessage } from '../schema/encode.js';
import { Structure, type Field, type Value } from '../schema/fields.js';
import { fromColumn, fromHalves, toColumn } from '../schema/layout.js';
import { hasPrecision, roundFloats } from '../schema/rounded_floats.js';
import { copyField, copyItem } from '../schema/values.js';
import type { ComponentChannel } from './channels.js';
import { bitOf } from './updates.js';

/** Where one of the server's columns or blobs is in this client's values. */
export interface Leaf {
  /** The properties that lead to the field's message. */
  readonly parents: readonly string[];
  readonly owner: Structure;
  readonly field: Field;
  /** The index of the component's member that holds it. */
  readonly member: number;
}

export interface BlobLeaf extends Leaf {
  /** A message with only the fields of the blob that both sides know. */
  readonly holder: Structure;
  isRounded?: boolean;
}

export function parentOf(value: Value, { parents }: Leaf): Value {
  for (const property of parents) value = value[property] as Value;
  return value;
}

/** Converts between the rows of the server's schema and the values of this client's. Fields match by number. */
export class Binding {
  /** Undefined for a leaf that this client's type lacks. */
  readonly columns: readonly (Leaf | undefined)[];
  readonly blobs: readonly (BlobLeaf | undefined)[];
  /** By place: the entity's index, negated while the server's updates are echoes of this client's writes. */
  handles = new Int32Array(0);
  /** By place. */
  readonly values: (Value | undefined)[] = [];
  /** By place, for the value and then for each blob: the memory that the world's budget has been charged. */
  costs = new Float64Array(0);
  readonly #type: Structure;

  constructor(
    readonly table: Table,
    readonly channel: ComponentChannel,
  ) {
    const type = (this.#type = channel.type.structure);
    const members = new Map(type.members.map(({ property }, index) => [property, index]));
    const locate = (path: readonly Field[], fields: readonly Field[]): [Leaf, Field[]] | undefined => {
      const parents: string[] = [];
      let owner: Structure | undefined = type;
      for (const { number } of path) {
        const parent: Field | undefined = owner?.byNumber.get(number);
        parents.push(parent?.property ?? '');
        owner = parent?.message;
      }
      const own = fields.flatMap(({ number }) => owner?.byNumber.get(number) ?? []);
      const field = own[0];
      return owner && field && [{ parents, owner, field, member: members.get(parents[0] ?? field.property)! }, own];
    };
    this.columns = table.layout.columns.map(({ path, field }) => locate(path, [field])?.[0]);
    this.blobs = table.layout.blobs.map(({ path, fields }) => {
      const found = locate(path, fields);
      return found && { ...found[0], holder: new Structure(found[0].owner.name).define(found[1]) };
    });
    this.columns.forEach((leaf, index) => (table.columnBits[index] = leaf ? bitOf(leaf.member) : 0));
    this.blobs.forEach((leaf, index) => (table.blobBits[index] = leaf ? bitOf(leaf.member) : 0));
  }

  /** The value of a column in the table. */
  cell(place: number, column: number): number | bigint | boolean {
    const { cells, stride, layout } = this.table;
    const at = place * stride + 2 * column;
    return fromHalves(layout.columns[column]!, cells[at]!, cells[at + 1]!);
  }

  /** A value with the table's columns, and with default blobs. */
  loadColumns(place: number, decoder: Decoder): Value {
    const value = decoder.create(this.#type);
    this.columns.forEach((leaf, column) => {
      if (leaf) parentOf(value, leaf)[leaf.field.property] = this.cell(place, column);
    });
    return value;
  }

  /** The value of a blob's property. Throws MalformedError. */
  loadBlob(leaf: BlobLeaf, bytes: Uint8Array, decoder: Decoder): unknown {
    return this.#decodeHolder(leaf, bytes, decoder)[leaf.field.property];
  }

  load({ columns, blobs }: Row, decoder = new Decoder()): Value {
    const { layout } = this.table;
    const value = decoder.create(this.#type);
    this.columns.forEach((leaf, index) => {
      if (leaf) parentOf(value, leaf)[leaf.field.property] = fromColumn(layout.columns[index]!, columns[index]!);
    });
    this.blobs.forEach((leaf, index) => {
      if (leaf) parentOf(value, leaf)[leaf.field.property] = this.loadBlob(leaf, blobs[index]!, decoder);
    });
    return value;
  }

  /** The leaves in which the rounded value differs from `base`. Throws UsageError for a value that cannot be sent. */
  compare(value: Value, base: Row): RowChange {
    const change: RowChange = { columns: new Map(), blobs: new Map() };
    for (const property in value) {
      if (!this.#type.properties.has(property)) throw new UsageError(`${this.#type.name} has no field '${property}'`);
    }
    this.columns.forEach((leaf, index) => {
      if (!leaf) return;
      const column = this.table.layout.columns[index]!;
      const item = copyItem(leaf.owner.name, leaf.field, this.#read(value, leaf));
      const cell = toColumn(column, item);
      // A script cannot keep a NaN's bits.
      const keepsNaN = Number.isNaN(item) && Number.isNaN(fromColumn(column, base.columns[index]!));
      if (cell !== base.columns[index] && !keepsNaN) change.columns.set(index, cell);
    });
    this.blobs.forEach((leaf, index) => {
      const bytes = leaf && this.#compareBlob(leaf, index, value, base.blobs[index]!);
      if (bytes) change.blobs.set(index, bytes);
    });
    return change;
  }

  /** `base` with the rounded value's changes. */
  toRow(value: Value, base: Row): Row {
    const change = this.compare(value, base);
    return {
      columns: base.columns.map((cell, index) => change.columns.get(index) ?? cell),
      blobs: base.blobs.map((bytes, index) => change.blobs.get(index) ?? bytes),
    };
  }

  /** Rounds a value in place, as sending does. */
  round(value: Value): void {
    this.columns.forEach((leaf, index) => {
      const { quantiser } = this.table.layout.columns[index]!;
      if (leaf && quantiser)
        parentOf(value, leaf)[leaf.field.property] = quantiser.round(this.#read(value, leaf) as number);
    });
    this.blobs.forEach((leaf, index) => {
      if (!leaf || !this.#isRounded(leaf, index)) return;
      parentOf(value, leaf)[leaf.field.property] = this.loadBlob(
        leaf,
        this.#encodeBlob(leaf, index, value),
        new Decoder(),
      );
    });
  }

  #read(value: Value, leaf: Leaf): unknown {
    for (const property of leaf.parents) {
      value = value[property] as Value;
      if (typeof value !== 'object' || value === null)
        throw new UsageError(`${this.#type.name}'s '${property}' must be a message, and is ${String(value)}`);
    }
    return value[leaf.field.property];
  }

  #decodeHolder(leaf: BlobLeaf, bytes: Uint8Array, decoder: Decoder): Value {
    decoder.keepsUnknown = true;
    const holder = decoder.decode(leaf.holder, bytes, leaf.parents.length);
    decoder.keepsUnknown = false;
    return holder;
  }

  #isRounded(leaf: BlobLeaf, index: number): boolean {
    return (leaf.isRounded ??= hasPrecision(this.table.layout.blobs[index]!.fields));
  }

  /** What this client would encode for the value that these bytes hold. */
  #rewrite(leaf: BlobLeaf, bytes: Uint8Array): Uint8Array {
    return encodeMessage(leaf.holder, this.#decodeHolder(leaf, bytes, new Decoder()), leaf.parents.length);
  }

  #encodeBlob(leaf: BlobLeaf, index: number, value: Value): Uint8Array {
    const holder = { [leaf.field.property]: copyField(leaf.owner, leaf.field, this.#read(value, leaf)) };
    const bytes = encodeMessage(leaf.holder, holder, leaf.parents.length);
    // Encoding again leaves out the floats that have been rounded to 0.
    return this.#isRounded(leaf, index)
      ? this.#rewrite(leaf, roundFloats(this.table.layout.blobs[index]!, bytes))
      : bytes;
  }

  /** Returns the new bytes, if the blob has changed. */
  #compareBlob(leaf: BlobLeaf, index: number, value: Value, base: Uint8Array): Uint8Array | undefined {
    const bytes = this.#encodeBlob(leaf, index, value);
    if (sameBytes(bytes, base)) return undefined;
    // The base may differ only in ways that this client's type cannot hold.
    const known = this.#rewrite(leaf, base);
    if (sameBytes(bytes, known)) return undefined;
    if (!leaf.field.entry || sameBytes(known, base)) return bytes;
    const { set, erased } = diffMap(leaf.field, known, bytes);
    return patchMap(leaf.field, base, set, erased);
  }
}
