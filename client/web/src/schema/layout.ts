import { check } from '../errors.js';
import { asDouble, asFloat, halves, joinSigned, split, type Int64 } from '../protobuf/int64.js';
import { scalarOf, weightOf } from './decode.js';
import { flattens, isFloating, isScalar, maxNesting, type Field, type Structure } from './fields.js';
import { Quantiser } from './quantiser.js';
import type { RoundingScope } from './rounded_floats.js';
import type { Schema } from './schema.js';
import type { ComponentType } from './types.js';

/** Flattening can be exponential: twenty messages that each hold the next one twice give a million fields. */
const maxFlattenedFields = 1 << 17;

/** A plain scalar field of a component, or of a plain message in it. A row stores it as one 64-bit integer. */
export interface Column {
  /** The message fields that lead from the component to the field. */
  readonly path: readonly Field[];
  readonly field: Field;
  readonly quantiser: Quantiser | undefined;
}

/** Any other field, or a whole oneof. A row stores it as Protobuf bytes, with their tags. */
export interface Blob extends RoundingScope {
  readonly path: readonly Field[];
  readonly fields: Field[];
}

export interface Layout {
  readonly type: ComponentType;
  readonly columns: readonly Column[];
  readonly blobs: readonly Blob[];
}

/** Flattens each component of a server's schema, by id. Throws MalformedError. */
export function layOut(schema: Schema, positionPrecision: number): Map<number, Layout> {
  let fieldCount = 0;
  // A client makes default values of these with no bytes to pay for them.
  for (const type of [
    ...schema.events.values(),
    ...[...schema.commands.values()].flatMap((command) => [command.request, command.response]),
  ])
    check(weightOf(type.structure) < 1 << 24, `${type.name} has too many flattened fields`);
  const flatten = (type: ComponentType): Layout => {
    const columns: Column[] = [];
    const blobs: Blob[] = [];
    const addFields = (message: Structure, path: readonly Field[], outerPrecision: number): void => {
      check(path.length <= maxNesting, `${type.name} nests more than 64 messages deep`);
      check((fieldCount += message.fields.length) <= maxFlattenedFields, `${type.name} has too many flattened fields`);
      const byProperty = new Map<string, Blob>();
      for (const field of message.fields) {
        const precision = type.name === 'mayfly.Position' ? positionPrecision : field.precision || outerPrecision;
        if (flattens(field)) {
          addFields(field.message, [...path, field], precision);
        } else if (field.shape === 'plain' && isScalar(field)) {
          const isRounded = precision !== 0 && isFloating(field);
          const wraps = message.name === 'mayfly.Angle';
          const quantiser = isRounded ? new Quantiser(precision, field.type === 'float', wraps) : undefined;
          columns.push({ path, field, quantiser });
        } else {
          const blob = byProperty.get(field.property) ?? { path, type: message, isEvent: false, fields: [] };
          if (blob.fields.push(field) === 1) blobs.push(blob);
          byProperty.set(field.property, blob);
        }
      }
    };
    addFields(type.structure, [], 0);
    return { type, columns, blobs };
  };
  return new Map(Array.from(schema.components, ([id, type]) => [id, flatten(type)]));
}

export function fromHalves({ field, quantiser }: Column, low: number, high: number): number | bigint | boolean {
  return quantiser ? quantiser.dequantise(high * 2 ** 32 + (low >>> 0)) : scalarOf(field.type, low, high);
}

export function fromColumn(column: Column, cell: Int64): number | bigint | boolean {
  split(cell);
  return fromHalves(column, halves[0]!, halves[1]!);
}

/** `value` must be valid for the column's field. */
export function toColumn({ field, quantiser }: Column, value: unknown): Int64 {
  if (quantiser) return quantiser.quantise(value as number);
  if (field.type === 'float') {
    asFloat[0] = value as number;
    return halves[0]! >>> 0;
  }
  if (field.type === 'double') asDouble[0] = value as number;
  else if (typeof value === 'bigint') split(value);
  else return Number(value);
  return joinSigned(halves[0]!, halves[1]!);
}
